import {
  asMigration,
  type ChangeRequest,
  changeStatus,
  finishChange,
  introspect,
  renderStatements,
} from '@keywright/migrate/internal'
import { hilo, tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { schemaOf } from './support/oracle.ts'
import { kinds, open, type Session } from './support/session.ts'
import { SHOP } from './support/shop.ts'

const TAGS = [
  'create table tags (id SERIAL, code varchar(20) not null, user_ref integer)',
  "insert into tags (code, user_ref) values ('x', 1), ('y', 2)",
]
const rekeyOf = (tables: readonly string[] | 'all', more = {}) =>
  ({ kind: 'rekey', tables, to: tsid(), leave: ['tags.user_ref'], ...more }) as const
const addVersion = { kind: 'add-version', tables: ['users'] } as const

const generate = async (session: Session, change: ChangeRequest) =>
  asMigration(await session.plan(change), change, await introspect(session.connection), [])

/** The schema, and every row of every table, Keywright's included. */
async function stateOf(session: Session) {
  const state: unknown[] = [await schemaOf(session)]
  for (const { name } of (await introspect(session.connection)).tables)
    state.push(name, (await session.rows(`select * from "${name}"`)).sort())
  return state
}

const cannotSkip = /this database has had this change .* Nothing was changed/

describe.each(kinds)('a migration whose change has run on %s', (kind) => {
  const changes: ChangeRequest[] = [
    { kind: 'rekey', tables: ['users', 'posts'], to: uuidv7(), also: ['tags.user_ref=users'] },
    { kind: 'adopt', tables: ['tags'], to: hilo() },
    { kind: 'add-key', table: 'users', column: 'uid', to: uuidv7() },
    { kind: 'composite-key', table: 'tags', columns: ['code', 'id'] },
    { kind: 'key-map', table: 'tags', external: 'code', to: tsid() },
    ...(kind === 'sqlite' ? [] : [addVersion, { kind: 'widen', tables: ['posts'] } as const]),
  ]

  it.each(changes)('does nothing after apply or after itself: $kind', async (change) => {
    const session = await open(kind, ...SHOP, ...TAGS)
    const migration = await generate(session, change)
    await session.apply(change)
    const state = await stateOf(session)
    await session.migrate(migration)
    await session.script(migration)
    expect(await stateOf(session)).toEqual(state)

    const other = await open(kind, ...SHOP, ...TAGS)
    await other.database.setUp()
    await other.script(migration)
    const migrated = await stateOf(other)
    expect(migrated[0]).toEqual(state[0])
    await other.migrate(migration)
    expect(await stateOf(other)).toEqual(migrated)
  })

  it('does nothing on a table with a version, which the change has not raised', async () => {
    const session = await open(kind, ...SHOP, ...TAGS)
    await session.apply(addVersion)
    const migration = await generate(session, rekeyOf(['users']))
    await session.apply(rekeyOf(['users']))
    const state = await stateOf(session)
    await session.migrate(migration)
    expect(await stateOf(session)).toEqual(state)
    await session.run("update users set tenant = 8 where tag = 'ada'")
    expect((await session.rows('select version from users order by tag')).flat()).toEqual(['2', '1', '1'])
  })

  it.each(kind === 'postgres' ? [] : [kind])(
    'keeps an update trigger, or stops where SQL would have to drop it',
    async () => {
      const body = kind === 'sqlite' ? 'begin select 1; end' : 'set new.tenant = 9'
      const session = await open(
        kind,
        ...SHOP,
        ...TAGS,
        `create trigger touch before update on users for each row ${body}`,
      )
      const migration = await generate(session, rekeyOf(['users']))
      await session.apply(rekeyOf(['users']))
      const state = await stateOf(session)
      if (kind === 'mysql') {
        await expect(session.run("prepare tried from 'drop trigger if exists none'")).rejects.toThrow(
          'not supported',
        )
        await expect(session.migrate(migration)).rejects.toThrow(cannotSkip)
      } else await session.migrate(migration)
      expect(await stateOf(session)).toEqual(state)
    },
  )

  it('keeps what was added to the tables since', async () => {
    const session = await open(kind, ...SHOP, ...TAGS)
    const migration = await generate(session, rekeyOf(['users']))
    await session.apply(rekeyOf(['users']))
    await session.run("alter table posts add column mood varchar(9) default 'fine'")
    const state = await stateOf(session)
    if (kind === 'sqlite') await expect(session.migrate(migration)).rejects.toThrow(cannotSkip)
    else await session.migrate(migration)
    expect(await stateOf(session)).toEqual(state)
  })
})

describe.each(kinds.filter((kind) => kind === 'sqlite'))('a column that is added in place on %s', (kind) => {
  it('stops its migration with the reason', async () => {
    const session = await open(kind, ...SHOP)
    const migration = await generate(session, addVersion)
    await session.apply(addVersion)
    await expect(session.migrate(migration)).rejects.toThrow(cannotSkip)
  })
})

describe.each(kinds.filter((kind) => kind === 'mysql'))('passing over a change on %s', (kind) => {
  it('refuses no write, though it creates the fences', async () => {
    const session = await open(kind, ...SHOP, ...TAGS)
    const migration = await generate(session, rekeyOf(['users']))
    await session.apply(rekeyOf(['users']))
    const migrator = await session.database.connect()
    const statements = renderStatements(migration, { transaction: 'inherited' }).map(({ sql }) => sql)
    const fenced = statements.findLastIndex((sql) => sql.startsWith('create trigger')) + 1
    for (const sql of statements.slice(0, fenced)) await migrator.query(sql)
    expect(await session.rows("show triggers like 'posts'")).not.toEqual([])
    await session.run("update posts set tag = 'x'")
    await migrator.close()
    expect(await changeStatus(session.connection)).toMatchObject([{ state: 'done' }])
    expect((await session.apply(rekeyOf(['users']), { again: true })).verification?.ok).toBe(true)
    expect(await session.rows("show triggers where left(`Trigger`, 15) = 'keywright_fence'")).toEqual([])
  })
})

describe.each(kinds)('another spelling of a change on %s', (kind) => {
  it('is the same change, by either route', async () => {
    const session = await open(kind, ...SHOP, ...TAGS)
    const { schema } = await introspect(session.connection)
    const spellings = [
      rekeyOf(['TAGS', 'Posts', '"users"', 'users']),
      rekeyOf([`${schema}.posts`, 'tags', `${schema}.users`]),
      rekeyOf('all'),
      rekeyOf(['posts']),
    ]
    const migrations = []
    for (const change of spellings.slice(1, 3)) migrations.push(await generate(session, change))
    await session.apply(rekeyOf(['users', 'posts', 'tags']))
    const state = await stateOf(session)
    for (const change of spellings) expect((await session.apply(change)).outcome).toBe('unchanged')
    for (const migration of migrations) await session.migrate(migration)
    expect(await stateOf(session)).toEqual(state)
  })

  it('is the same change where it names the type that the keys get anyway', async () => {
    const session = await open(kind, ...SHOP, ...TAGS)
    const typed = rekeyOf(['users'], { type: ' BIGINT' })
    await session.apply(rekeyOf(['users']))
    const state = await stateOf(session)
    expect((await session.apply(typed)).outcome).toBe('unchanged')
    const migrated = session.migrate(await generate(session, typed))
    await (kind === 'sqlite' ? expect(migrated).rejects.toThrow(cannotSkip) : migrated)
    expect(await stateOf(session)).toEqual(state)
  })

  it('is due again after its way back, though apply made it together with another', async () => {
    const session = await open(kind, ...SHOP, ...TAGS)
    const migration = await generate(session, rekeyOf(['tags']))
    await session.apply(rekeyOf('all'))
    await session.migrate(migration, 'down')
    await session.migrate(migration)
    expect(await session.rows('select count(*) from tags where id > 2')).toEqual([['2']])
    await session.migrate(migration, 'down')
    expect((await session.apply(rekeyOf(['tags']))).outcome).toBe('applied')
    expect((await session.apply(rekeyOf(['users']))).outcome).toBe('unchanged')
  })

  it('is refused where only some of its tables have had it', async () => {
    const session = await open(kind, ...SHOP, ...TAGS)
    const migration = await generate(session, rekeyOf(['users', 'tags']))
    await session.apply(rekeyOf(['users']))
    const keys = await session.rows('select id from users order by tag')
    await expect(session.apply(rekeyOf('all'))).rejects.toThrow(
      /users would get new keys a second time. Name only posts, tags/,
    )
    await expect(session.migrate(migration)).rejects.toThrow('some of these tables have had this change')
    await session.apply(rekeyOf(['tags']))
    await session.migrate(migration)
    expect(await session.rows('select id from users order by tag')).toEqual(keys)
  })
})

describe.each(kinds.filter((kind) => kind === 'postgres'))('a change that was made online on %s', (kind) => {
  it('is not made again under locks', async () => {
    const session = await open(kind, ...SHOP, ...TAGS)
    const migration = await generate(session, rekeyOf(['users']))
    await session.apply(rekeyOf(['public.users']), { online: true })
    expect((await session.apply(rekeyOf(['USERS']), { online: true })).outcome).toBe('resumed')
    await finishChange(session.connection)
    const state = await stateOf(session)
    expect((await session.apply(rekeyOf(['users']))).outcome).toBe('unchanged')
    await session.migrate(migration)
    expect(await stateOf(session)).toEqual(state)
  })
})
