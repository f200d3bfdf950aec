import { applyChange, renderScript } from '@keywright/migrate/internal'
import { flake53, hilo, snowflake, tsid, typeid, ulid, uuidv4, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { contents, schemaOf } from './support/oracle.ts'
import { kinds, open } from './support/session.ts'
import { refused, SHOP, SHOP_KEYS } from './support/shop.ts'

const users = { kind: 'rekey', tables: ['users'] } as const

describe.each(kinds)('rekey on %s', (kind) => {
  it("keeps cascading children under a migrator's transaction, and leaves a primary key without a generator", async () => {
    const session = await open(kind, ...SHOP)
    const before = await contents(session, SHOP_KEYS)
    await session.migrate(await session.plan({ ...users, to: uuidv7() }))
    expect(await contents(session, SHOP_KEYS)).toEqual(before)
    const schema = (await schemaOf(session))
      .filter((line) => /^\S+ (TABLE )?users|^users/.test(line))
      .join('\n')
    expect(schema).toMatch(/primary key/i)
    expect(schema).not.toMatch(/users_id_seq|auto_?increment/i)
    await expect(session.run("insert into users (tag) values ('di')")).rejects.toThrow(/null|default/i)
    await session.run(
      "delete from users where tag = 'ada'",
      `insert into posts (tag, user_id) select 'c1', id from users where tag = 'cy'`,
    )
    expect(await session.rows('select id, tag from posts order by id')).toEqual([
      ['3', 'b1'],
      ['4', 'c1'],
    ])
  })

  it('refuses counted keys that would start beyond their column or a number, and says what holds them', async () => {
    const session = await open(kind, ...SHOP)
    const counted = { ...users, to: hilo({ as: 'number' }) }
    await session.migrate(await session.plan({ ...users, to: flake53() }))
    const before = await contents(session, SHOP_KEYS)
    // SQLite's integers all have 64 bits.
    if (kind !== 'sqlite') {
      await expect(session.plan(counted)).rejects.toMatchObject(
        refused(/would pass 2147483647 in users.id. Add --type bigint.*highest_key = \d{15}/s),
      )
    }
    await session.migrate(await session.plan({ ...counted, type: 'bigint' }))
    expect(await contents(session, SHOP_KEYS)).toEqual(before)

    // Only the counter and the map of old keys now tell of the large ones.
    await session.migrate(await session.plan({ ...users, to: uuidv7() }))
    await session.run('update keywright_counters set next_value = 9007199254740991')
    const plan = await session.plan({ ...counted, type: 'bigint' })
    await expect(session.migrate(plan)).rejects.toThrow(/would pass 9007199254740991.*not as number/)
    expect(await contents(session, SHOP_KEYS)).toEqual(before)
  })

  it('writes SQL that holds no data, and that stops at bad rows in another copy of the schema', async () => {
    const schema = [...SHOP.slice(0, 2), 'create table audit (user_id integer)']
    const change = { ...users, to: tsid(), also: ['audit.user_id'] }
    const plan = await (await open(kind, ...schema)).plan(change)
    const session = await open(kind, ...schema, ...SHOP.slice(2), 'insert into audit values (2), (null)')
    const own = { transaction: 'own' } as const
    expect(renderScript(await session.plan(change), own)).toBe(renderScript(plan, own))

    await session.run('insert into audit values (99)')
    const before = await schemaOf(session)
    await expect(session.plan(change)).rejects.toMatchObject(
      refused(/audit.user_id has orphans.*user_id = 99/s),
    )
    await expect(session.migrate(plan)).rejects.toThrow(/audit.user_id has orphans/)
    expect(await schemaOf(session)).toEqual(before)

    await session.run('delete from audit where user_id = 99')
    await session.migrate(plan)
    expect(await session.rows('select tag from audit join users on id = user_id')).toEqual([['bob']])
  })

  it('stops in a copy of the schema that has a referring table which the plan has not seen', async () => {
    const session = await open(kind, ...SHOP)
    const plan = await session.plan({ ...users, to: tsid() })
    await session.run(
      'create table late (user_id integer, foreign key (user_id) references users (id) on delete cascade)',
      'insert into late values (1)',
    )
    const before = await schemaOf(session)
    await expect(session.migrate(plan)).rejects.toThrow(/Generate it again/)
    expect([await schemaOf(session), await session.rows('select * from late')]).toEqual([before, [['1']]])
  })

  it("refuses look-alike columns, and follows references from an ORM's schema", async () => {
    const { plan } = await open(kind, ...SHOP, 'create table audit ("lastUserId" integer)')
    await expect(plan({ ...users, to: tsid() })).rejects.toMatchObject(refused(/- audit."?lastUserId/))
    const references = [
      { table: { name: 'audit' }, columns: ['lastUserId'], target: { name: 'users' }, targetColumns: ['id'] },
    ]
    const { warnings, tree } = await plan({ ...users, to: tsid() }, { references })
    expect(warnings).toEqual([])
    expect(tree[0]!.children.map(({ table, declared }) => `${table.name} ${declared}`).sort()).toEqual([
      'audit true',
      'posts false',
      'users false',
    ])
  })

  it('takes times from a column, orders by them first, and borrows ticks in a burst', async () => {
    const type = kind === 'postgres' ? 'timestamp(3)' : 'datetime(3)'
    const burst = Array.from({ length: 300 }, () => "('2025-03-04 05:06:07.089')")
    const { apply, rows, run } = await open(
      kind,
      `create table events (id SERIAL, at ${type})`,
      `insert into events (at) values ${burst}, ('2025-02-01 00:00:00')`,
    )
    for (const to of [
      flake53(),
      uuidv7(),
      tsid(),
      ulid(),
      snowflake({ layout: 'sonyflake' }),
      typeid('e'),
    ] as any[]) {
      await apply({ kind: 'rekey', tables: ['events'], to, timeColumn: 'at' })
      const found =
        await rows(`select external_id, id from events join keywright_key_maps on internal_key = ${kind === 'postgres' ? 'id::text' : 'cast(id as char)'}
        where length(external_id) <= 3 order by id`)
      expect(found.map(([old]) => Number(old))).toEqual([301, ...burst.map((_, at) => at + 1)])
      const times = found.map(([, id]) =>
        to.inspect(to.parse(/^\d+$/.test(id!) ? BigInt(id!) : id)).time.toISOString(),
      )
      expect(times[0]).toBe('2025-02-01T00:00:00.000Z')
      expect(times[1]).toMatch(/^2025-03-04T05:06:07.08[09]Z/)
    }
    await run(
      "insert into events values ('a', null), ('b', '2999-01-01 00:00:00'), ('c', '1999-01-01 00:00:00')",
    )
    await expect(
      apply({ kind: 'rekey', tables: ['events'], to: tsid(), timeColumn: 'at' }, { again: true }),
    ).rejects.toMatchObject(
      refused(/null or unreadable.*id = "a".*future.*id = "b".*epoch of 2020-01-01.*id = "c"/s),
    )
  })

  it('makes keys under the node that no application gets', async () => {
    const { apply, rows } = await open(kind, ...SHOP)
    await expect(apply({ ...users, to: tsid({ node: 1023 }) })).rejects.toMatchObject(refused(/highest node/))
    await apply({ ...users, to: tsid() })
    const keys = (await rows('select id from users')).map(([id]) => BigInt(id!))
    expect(keys.map((key) => tsid().inspect(key).node)).toEqual([1023, 1023, 1023])
  })

  it('keeps every old key resolvable through a second re-key, and goes back through both', async () => {
    const session = await open(kind, ...SHOP)
    const { apply, rows, run, oldKey } = session
    const [schema, idOf] = [
      await schemaOf(session),
      async (tag: string) => (await rows(`select id from users where tag = '${tag}'`))[0]![0]!,
    ]
    const first = await apply({ ...users, to: uuidv4() })
    const middle = await idOf('bob')
    await run(
      `insert into users (id, tag) values ('${uuidv4().next()}', 'di')`,
      "delete from users where tag = 'ada'",
    )
    const second = await apply({ ...users, to: hilo() })
    expect([await oldKey('users', '2'), await oldKey('users', middle)]).toEqual(
      Array(2).fill(await idOf('bob')),
    )
    expect(
      await rows('select min(id) as a, max(id) as b, max(next_value) as c from users, keywright_counters'),
    ).toEqual([['4', '6', '7']])
    await run(
      "insert into users (id, tag) values (7, 'eve')",
      "insert into posts (tag, user_id) values ('e1', 7)",
    )

    await session.migrate(second.plan!, 'down')
    expect([await idOf('bob'), await oldKey('users', '2')]).toEqual([middle, middle])
    await session.migrate(first.plan!, 'down')
    await run("insert into users (tag) values ('flo')")
    expect(await rows("select tag, id from users where tag not in ('di', 'eve') order by id")).toEqual([
      ['bob', '2'],
      ['cy', '3'],
      ['flo', '9'],
    ])
    expect(await rows('select users.tag from posts join users on users.id = user_id order by 1')).toEqual([
      ['bob'],
      ['eve'],
    ])
    expect(await schemaOf(session)).toEqual(schema)
  })

  it('never gives out a key of a counter twice', async () => {
    const session = await open(kind, ...SHOP)
    const { rows, run, connection } = session
    const change = { kind: 'rekey', tables: ['users', 'posts'], to: hilo({ name: 'users.id' }) } as const
    // A block is leased between the making of the keys and the raising of the counter.
    const execute = async (sql: string) => {
      await connection.execute(sql)
      if (sql.startsWith('insert into keywright_work_2'))
        await run("insert into keywright_counters (name, next_value) values ('users.id', 6)")
    }
    await expect(applyChange({ ...connection, execute }, change)).rejects.toMatchObject(
      refused(/counter users.id was used/),
    )
    if (session.dialect === 'mysql') await run('delete from keywright_counters')
    await session.apply(change)
    expect((await rows('select id from users union all select id from posts order by 1')).join()).toBe(
      '4,5,6,7,8,9',
    )

    const { plan } = await session.apply({ ...users, to: uuidv4() })
    await run(`insert into users (id, tag) values ('${uuidv4().next()}', 'di')`)
    await session.migrate(plan!, 'down')
    expect(await rows("select id, next_value from users, keywright_counters where tag = 'di'")).toEqual([
      ['10', '11'],
    ])
  })

  it('works with names of 63 characters, dollar signs and line breaks', async () => {
    const [table, column] = [`T $$ ${'x'.repeat(58)}`, `Key\n-- ? ${'y'.repeat(54)}`]
    const session = await open(
      kind,
      `create table "${table}" ("${column}" SERIAL, tag integer)`,
      `insert into "${table}" (tag) values (1), (2)`,
    )
    const keys = { [table]: { [column]: table } }
    const before = await contents(session, keys)
    await session.script(await session.plan({ kind: 'rekey', tables: [table], to: ulid() }))
    expect(await contents(session, keys)).toEqual(before)
    await session.apply({ kind: 'add-key', table, column: 'z'.repeat(63), to: tsid() })
    expect(
      (await session.apply({ kind: 'add-version', tables: [table], trigger: true })).verification?.ok,
    ).toBe(true)
  })

  it('refuses by name what cannot follow, and changes nothing', async () => {
    const session = await open(kind, ...SHOP, 'create table teams (id integer primary key)')
    const cases: [RegExp, string, string?][] = [
      [
        /not_root.*constant 1/,
        'create table extra (user_id integer, constraint not_root check (user_id <> 1))',
      ],
      [/extra.user_id has the default '?1/, 'create table extra (user_id integer default 1)'],
      [
        /generated column extra.twice/,
        'create table extra (user_id integer, twice integer generated always as (user_id * 2) stored)',
      ],
      [
        /both users.id and teams.id/,
        'create table extra (user_id integer, foreign key (user_id) references teams (id))',
      ],
      [/extra.user_id is date/, 'create table extra (user_id date)'],
    ]
    for (const [message, create] of cases) {
      await session.run(create)
      await expect(session.apply({ ...users, to: tsid(), also: ['extra.user_id'] })).rejects.toMatchObject(
        refused(message),
      )
      await session.run('drop table extra')
    }
    await session.run(
      'create table profiles (id integer primary key, foreign key (id) references users (id))',
    )
    await expect(session.apply({ kind: 'rekey', tables: ['profiles'], to: tsid() })).rejects.toMatchObject(
      refused(/takes its values from users/),
    )
    await expect(session.rows('select * from keywright_changes')).rejects.toThrow(
      /does not exist|doesn't exist|no such table/,
    )
  })
})
