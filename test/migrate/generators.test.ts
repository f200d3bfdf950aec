import { hilo, tsid, ulid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { asLimitedAccount } from './support/accounts.ts'
import { schemaOf } from './support/oracle.ts'
import { kinds, open } from './support/session.ts'
import { refused } from './support/shop.ts'

const BIG = '1000000000000000002'
const INT_MAX = 2 ** 31 - 1
const users = { tables: ['users'] }
const USERS = 'create table users (id SERIAL, tag varchar(20))'
const NO_KEY = /no default|not.null|default value|keywright_key_required/i

describe.each(kinds)('generators on %s', (kind) => {
  const isMysql = kind === 'mysql' || kind === 'mariadb'

  it.each(['adopt', 'rekey'] as const)(
    'the way back from %s goes on above the keys of deleted rows',
    async (change) => {
      const session = await open(kind, USERS, "insert into users values (90, 'old')")
      const { run, rows, migrate, oldKey } = session
      if (kind === 'postgres') await run("select setval('users_id_seq', 100)")
      else await run("insert into users values (100, 'gone')", 'delete from users where id = 100')
      const plan = await session.plan({ kind: change, ...users, to: tsid() })
      const idOf = async (tag: string) => (await rows(`select id from users where tag = '${tag}'`))[0]![0]!

      await migrate(plan)
      await migrate(plan, 'down')
      await run("insert into users (tag) values ('gone')")
      expect(await idOf('gone')).toBe('101')

      await run('delete from users where id = 101')
      await migrate(plan)
      const between = await idOf('old')
      await run(`insert into users values (${BIG}, 'new')`)
      await migrate(plan, 'down')
      expect(await idOf('old')).toBe('90')
      // SQLite's integers hold any key, so adopt renumbers nothing there.
      if (kind === 'sqlite' && change === 'adopt') return expect(await idOf('new')).toBe(BIG)
      await run("insert into users (tag) values ('next')")
      expect([await idOf('new'), await oldKey('users', BIG), await idOf('next')]).toEqual([
        '102',
        '102',
        '103',
      ])
      expect(await oldKey('users', between)).toBe(change === 'rekey' ? '90' : undefined)

      await session.apply({ kind: 'rekey', ...users, to: uuidv7() })
      expect(await oldKey('users', BIG)).toBe(await idOf('new'))
    },
  )

  it('an insert without a key fails after adopt, rekey and add-key, in any mode', async () => {
    const session = await open(
      kind,
      USERS,
      'create table docs (id varchar(26) primary key, tag varchar(20))',
      'create table posts (id SERIAL, tag varchar(20))',
      'create table teams (id SERIAL, tag varchar(20))',
    )
    // As TypeORM spells it, SQLite's key stays the rowid.
    const naming = {
      columnType: (type: string) => (kind === 'sqlite' && type === 'int' ? 'integer' : undefined),
    }
    await session.apply({ kind: 'adopt', ...users, to: hilo({ as: 'number' }) }, { naming })
    await session.apply({ kind: 'adopt', tables: ['docs'], to: ulid() })
    await session.apply({
      kind: 'rekey',
      tables: ['posts'],
      to: uuidv7(),
      type: isMysql ? 'binary(16)' : undefined,
    })
    await session.apply({ kind: 'add-key', table: 'teams', column: 'uid', to: tsid() })
    if (isMysql) await session.run("set session sql_mode = ''")
    for (const table of ['users', 'docs', 'posts', 'teams']) {
      const insert = `into ${table} (tag) values ('a'), ('b')`
      const lenient = [
        `insert ignore ${insert}`,
        `insert ${insert} on duplicate key update tag = 'c'`,
        `replace ${insert}`,
      ]
      for (const sql of [`insert ${insert}`, ...(isMysql ? lenient : [])])
        await expect(session.run(sql), sql).rejects.toThrow(NO_KEY)
    }
    await session.run(
      "insert into users values (10, 'a')",
      `insert into docs values ('${ulid().next()}', 'a')`,
    )
    expect(await session.rows('select id from users')).toEqual([['10']])
  })

  if (isMysql)
    it('another adopt gives the trigger to a table that lacks it', async () => {
      const { apply, run, rows } = await open(kind, USERS)
      const adopt = { kind: 'adopt', ...users, to: tsid() } as const
      await apply(adopt)
      const [name] = (await rows('show triggers'))[0]!
      await run(`drop trigger ${name}`)
      await apply(adopt)
      await run("set session sql_mode = ''")
      await expect(run("insert into users (tag) values ('b')")).rejects.toThrow(NO_KEY)
    })

  if (isMysql)
    it('a check stands in for the trigger where the account cannot create one', async () => {
      const session = await open(kind, USERS)
      const schema = await schemaOf(session)
      const limited = await asLimitedAccount(session)
      const { plan } = await limited.apply({ kind: 'adopt', ...users, to: tsid() })
      await session.run("set session sql_mode = ''", `insert into users values (${BIG}, 'a')`)
      await expect(session.run("insert into users (tag) values ('b')")).rejects.toThrow(NO_KEY)
      await session.migrate(plan!, 'down')
      expect(await schemaOf(session)).toEqual(schema)
    })

  if (kind === 'postgres' || kind === 'mariadb') {
    const next = kind === 'postgres' ? "nextval('numbers')" : 'nextval(numbers)'
    const drawing = (table: string, type: string) =>
      `create table ${table} (id ${type} default ${next} primary key, n integer)`
    const create = (options: string) =>
      `create sequence numbers ${options}${kind === 'mariadb' ? ' nocache' : ''}`

    it.each([
      ['bigint', `maxvalue ${INT_MAX}`],
      ['integer', `maxvalue ${INT_MAX}`],
      ...(kind === 'postgres' ? [['bigint', 'as integer']] : []),
    ])('widen lifts the ceiling of the sequence of a %s key: %s', async (type, options) => {
      const { apply, run, rows } = await open(
        kind,
        create(`${options} start ${INT_MAX}`),
        drawing('users', type),
      )
      await run('insert into users (n) values (1)')
      expect((await apply({ kind: 'widen', ...users })).outcome).toBe('applied')
      await run('insert into users (n) values (2)')
      expect(await rows('select id from users where n = 2')).toEqual([[String(INT_MAX + 1)]])
      expect((await apply({ kind: 'widen', ...users })).outcome).toBe('unchanged')
    })

    it('a shared sequence stays, its narrow users are named, and the way back neither narrows nor ruins it', async () => {
      const session = await open(
        kind,
        create('maxvalue 1000'),
        drawing('users', 'bigint'),
        drawing('orders', 'integer'),
      )
      const { run, rows, migrate } = session
      if (kind === 'postgres') await run('alter sequence numbers owned by users.id')
      const widen = await session.plan({ kind: 'widen', ...users })
      expect(widen.warnings).toEqual([expect.stringMatching(/orders.id also takes its values from numbers/)])
      await migrate(widen)
      await migrate(widen, 'down')
      const adopt = await session.plan({ kind: 'adopt', ...users, to: tsid() })
      expect(adopt.notes.join()).toMatch(/numbers stays, as it also serves orders.id/)
      await migrate(adopt)
      await run('insert into orders (n) values (1)', `insert into users values (2000, 0), (${BIG}, 0)`)
      await migrate(adopt, 'down')
      await run('insert into orders (n) values (2)')
      expect(await rows('select id from orders order by n')).toEqual([['1'], ['2001']])
    })
  }

  if (kind === 'postgres') {
    it("widen lifts an identity's ceiling, and the way back restores it", async () => {
      const session = await open(
        kind,
        'create table users (id integer generated always as identity (maxvalue 999) primary key)',
      )
      const ceiling = () => session.rows('select data_type::text, max_value from pg_sequences')
      const { plan } = await session.apply({ kind: 'widen', ...users })
      expect(await ceiling()).toEqual([['bigint', String(2n ** 63n - 1n)]])
      await session.migrate(plan!, 'down')
      expect(await ceiling()).toEqual([['integer', '999']])
    })

    it('keeps a sequence that a function names, and refuses to drop a shared identity', async () => {
      const { apply, run, rows } = await open(
        kind,
        USERS,
        "create function ticket() returns bigint language plpgsql as 'begin return nextval(''users_id_seq''); end'",
        'create table teams (id integer generated by default as identity primary key)',
        "create table clubs (id integer default nextval('teams_id_seq'))",
      )
      await apply({ kind: 'adopt', ...users, to: tsid() })
      expect(await rows('select ticket()')).toEqual([['1']])
      await expect(apply({ kind: 'adopt', tables: ['teams'], to: tsid() })).rejects.toMatchObject(
        refused(/clubs.id uses teams_id_seq/),
      )
      await run('insert into clubs default values')
    })

    it('reads no table through a policy that hides rows', async () => {
      const session = await open(kind, 'grant create on schema public to pg_monitor', 'set role pg_monitor')
      await session.run(
        'create table users (id bigint primary key)',
        'insert into users select generate_series(1, 2000)',
        'create table docs (id uuid primary key, tenant integer)',
      )
      const adopt = { kind: 'adopt', ...users, to: hilo() } as const
      const planned = await session.plan(adopt)
      for (const table of ['users', 'docs'])
        await session.run(`alter table ${table} enable row level security, force row level security`)
      const hidden = /row-level security hides rows/
      await expect(session.migrate(planned)).rejects.toThrow(hidden)
      for (const change of [
        adopt,
        { kind: 'rekey', ...users, to: hilo() },
        { kind: 'composite-key', table: 'docs', columns: ['tenant', 'id'] },
      ] as const)
        await expect(session.plan(change)).rejects.toMatchObject(refused(hidden))
      await session.run('alter table users no force row level security')
      await session.apply(adopt)
      expect(await session.rows('select next_value from keywright_counters')).toEqual([['2001']])
    })
  }
})

describe.each(kinds)('rekey --all on %s', (kind) => {
  it('leaves natural keys alone and says so, unless they are named', async () => {
    const schema = [
      USERS,
      'create table currencies (code varchar(3) primary key)',
      'create table settings (name varchar(40) primary key)',
      'create table years (number integer primary key)',
      'create table roles (id varchar(40) primary key)',
      'create table devices (device_id varchar(40) primary key)',
      'create table sessions (token varchar(40) primary key)',
    ]
    const session = await open(kind, ...schema)
    const all = { kind: 'rekey', tables: 'all', to: uuidv7() } as const
    const early = await session.plan(all)
    await session.run(
      "insert into currencies values ('JPY')",
      "insert into roles values ('admin'), ('editor')",
      `insert into devices values ('${ulid().next()}')`,
    )
    await expect(session.migrate(early)).rejects.toThrow(/roles.id holds words/)
    const declared = [{ table: { name: 'sessions' }, column: 'token', role: 'unique' }] as const
    const { title, notes } = await session.plan(all, { declared })
    expect(title.match(/\w+(?=,| to)/g)?.sort()).toEqual(['devices', 'sessions', 'users'])
    expect(notes.flatMap((note) => /leaves (\S+) alone.*natural/.exec(note)?.[1] ?? []).sort()).toEqual([
      'currencies.code',
      'roles.id',
      'settings.name',
      'years.number',
    ])
    expect((await session.plan({ ...all, tables: ['currencies'] })).title).toBe('rekey currencies to uuidv7')
  })
})
