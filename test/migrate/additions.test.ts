import { changeStatus, diagnose } from '@keywright/migrate/internal'
import { hilo, tsid, uuidv7, uuidv8 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { contents, schemaOf } from './support/oracle.ts'
import { kinds, open } from './support/session.ts'
import { refused, SHOP, SHOP_KEYS } from './support/shop.ts'

describe.each(kinds)('on %s', (kind) => {
  it("setup is safe to repeat, and a later release's tables and journal are refused", async () => {
    const { apply, plan, script, migrate, run, rows, database, connection } = await open(kind)
    const setup = await plan({ kind: 'setup' })
    await script(setup)
    await apply({ kind: 'setup' })
    expect(await rows('select version from keywright_format')).toEqual([['1']])
    await database.query(
      `update keywright_changes set record = replace(record, '{"format":2,', '{"format":3,')`,
    )
    await expect(changeStatus(connection)).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' })
    await expect(diagnose(connection)).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' })
    await run('delete from keywright_changes', 'create table users (id SERIAL)')
    const adopt = await plan({ kind: 'adopt', tables: ['users'], to: hilo() })
    await migrate(adopt)
    await run('insert into keywright_format values (2)')
    await expect(migrate(adopt, 'down')).rejects.toThrow(/later release/)
    await expect(apply({ kind: 'setup' })).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' })
    await expect(script(setup)).rejects.toThrow(/later release/)
  })

  it('add-version --trigger raises the version once, whoever writes', async () => {
    const session = await open(kind, ...SHOP)
    const schema = await schemaOf(session)
    const { plan } = await session.apply({
      kind: 'add-version',
      tables: [' USERS ', '"posts"'],
      trigger: true,
    })
    await session.run(
      'update users set tenant = 1 where id = 1',
      'update users set tenant = 1, version = version + 1 where id = 2',
      'update users set version = 40 where id = 3',
      'update users set version = 1 where id = 3',
    )
    expect(await session.rows('select version from users order by id')).toEqual([['2'], ['2'], ['3']])
    expect(await session.rows('select distinct version from posts')).toEqual([['1']])
    await expect(
      session.plan({ kind: 'add-version', tables: ['users'], column: 'rev', trigger: true }),
    ).rejects.toMatchObject(refused(/raises users.version/))
    await session.migrate(plan!, 'down')
    expect(await schemaOf(session)).toEqual(schema)
  })

  it('add-key fills a unique key in the order of the rows, under the name that the ORM gives', async () => {
    const session = await open(kind, ...SHOP)
    const [before, schema] = [await contents(session, SHOP_KEYS), await schemaOf(session)]
    const naming = { unique: () => 'Mine', uniqueAs: 'index' } as const
    const plan = await session.plan(
      { kind: 'add-key', table: 'users', column: 'uid', to: uuidv7() },
      { naming },
    )
    await session.migrate(plan)
    const users = await session.rows('select tag, uid from users order by uid')
    expect(users.map(([tag, uid]) => [tag, uuidv7().parse(uid) === uid])).toEqual([
      ['ada', true],
      ['bob', true],
      ['cy', true],
    ])
    expect((await schemaOf(session)).join()).toMatch(/unique (index|key) .Mine./i)
    await expect(session.run(`update users set uid = '${users[0]![1]}'`)).rejects.toThrow(/unique|duplicate/i)
    await expect(session.run("insert into users (tag) values ('di')")).rejects.toThrow(/null|default/i)
    await session.migrate(plan, 'down')
    expect([await contents(session, SHOP_KEYS), await schemaOf(session)]).toEqual([before, schema])
  })

  it('add-key counts with hilo, and refuses what it cannot do', async () => {
    const { apply, rows } = await open(kind, ...SHOP)
    const change = { kind: 'add-key', table: 'posts', column: 'number' } as const
    await expect(apply({ ...change, to: uuidv8({ node: 1 }) })).rejects.toMatchObject(
      refused(/cannot make uuidv8/),
    )
    await expect(apply({ ...change, column: 'TAG', to: tsid() })).rejects.toMatchObject(
      refused(/already has/),
    )
    await expect(apply({ ...change, table: 'post', to: tsid() })).rejects.toMatchObject(
      refused(/no table "post".*posts/),
    )
    await apply({ ...change, to: hilo() })
    expect(await rows('select number from posts order by id')).toEqual([['1'], ['2'], ['3']])
    expect(await rows('select name, next_value from keywright_counters')).toEqual([['posts.number', '4']])
  })

  it.each([
    { columns: ['app_id', 'id'], fill: { app_id: '0' }, values: ['0', '0', '0'] },
    { columns: ['id', 'region'], fill: { region: "l'ouest\\" }, values: Array(3).fill("l'ouest\\") },
    { columns: ['tenant', 'id'], fill: undefined, values: ['7', '7', '7'] },
  ])(
    'composite-key $columns carries the new column to referring tables',
    async ({ columns, fill, values }) => {
      const session = await open(kind, ...SHOP)
      const [before, schema] = [await contents(session, SHOP_KEYS), await schemaOf(session)]
      const added = columns.find((name) => name !== 'id')
      const { plan } = await session.apply({ kind: 'composite-key', table: 'users', columns, fill })
      expect((await session.rows(`select ${added} from posts`)).flat()).toEqual(values)
      const keepsGenerator =
        session.dialect === 'postgres' || (session.dialect === 'mysql' && columns[0] === 'id')
      expect(plan!.notes.some((note) => note.includes('must now supply users.id'))).toBe(!keepsGenerator)
      await expect(session.run(`update posts set ${added} = '5'`)).rejects.toThrow(/foreign key/i)

      await session.run(`insert into users (id, tag, ${added}) values (1, 'twin', '5')`)
      await expect(session.migrate(plan!, 'down')).rejects.toThrow(/not unique/)
      await session.run("delete from users where tag = 'twin'")
      await session.migrate(plan!, 'down')
      expect([await contents(session, SHOP_KEYS), await schemaOf(session)]).toEqual([before, schema])
    },
  )

  it('composite-key keeps an old key that is left out unique, with its references', async () => {
    const session = await open(
      kind,
      ...SHOP,
      'create table likes (user_id integer, foreign key (user_id) references users (id))',
    )
    const schema = await schemaOf(session)
    const { plan } = await session.apply({
      kind: 'composite-key',
      table: 'users',
      columns: ['tenant', 'tag'],
    })
    await expect(session.run("insert into users (id, tag) values (1, 'di')")).rejects.toThrow(
      /unique|duplicate/i,
    )
    await expect(session.run('insert into likes values (9)')).rejects.toThrow(/foreign key/i)
    await session.run('delete from users where id = 1')
    expect(await session.rows('select tag from posts')).toEqual([['b1']])
    await session.migrate(plan!, 'down')
    expect(await schemaOf(session)).toEqual(schema)
  })

  it('composite-key refuses nulls, duplicates and rows that disagree, with examples', async () => {
    const { apply, run } = await open(kind, ...SHOP)
    const key = (...columns: string[]) => apply({ kind: 'composite-key', table: 'users', columns })
    await expect(key('tenant', 'boss_id')).rejects.toMatchObject(
      refused(/holds nulls.*id = 3, boss_id = null.*not unique.*tenant = 7, boss_id = 3/s),
    )
    await expect(key('app_id', 'id')).rejects.toMatchObject(refused(/--fill app_id=0/))
    await run('update users set tenant = 8 where id = 2')
    await expect(key('tenant', 'id')).rejects.toMatchObject(
      refused(/differs.*id = 2, boss_id = 3, tenant = 8/s),
    )
  })

  // MariaDB shows the same in less time.
  if (kind !== 'mysql')
    it('composite-key warns of a unique reference that it leaves narrow, and drops a trigger that would raise the key', async () => {
      const session = await open(
        kind,
        'create table docs (id integer not null primary key, tag integer)',
        'create table covers (doc integer not null primary key, foreign key (doc) references docs (id))',
        'insert into docs values (1, 0)',
      )
      await session.apply({ kind: 'add-version', tables: ['docs'], trigger: true })
      const plan = await session.plan({ kind: 'composite-key', table: 'docs', columns: ['id', 'version'] })
      expect(plan.warnings).toEqual([expect.stringContaining('covers (doc) stays unique without version')])
      const versions = async () => {
        await session.run('update docs set tag = tag + 1')
        return (await session.rows('select version from docs')).flat()
      }
      await session.migrate(plan)
      expect(await versions()).toEqual(['1'])
      await session.migrate(plan, 'down')
      expect(await versions()).toEqual(['2'])
    })

  it('composite-key never lets "set null" clear a column that has other uses', async () => {
    const { apply, run, rows, dialect } = await open(
      kind,
      ...SHOP,
      'create table tasks (tenant integer, owner integer, constraint task_owner foreign key (owner) references users (id) on delete set null)',
      'insert into tasks values (7, 1)',
    )
    const applied = apply({ kind: 'composite-key', table: 'users', columns: ['tenant', 'id'] })
    if (dialect !== 'postgres') return expect(applied).rejects.toMatchObject(refused(/task_owner/))
    await applied
    await run('delete from users where id = 1')
    expect(await rows('select * from tasks')).toEqual([['7', null]])
  })
})
