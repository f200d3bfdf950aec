import { and, eq, sql } from 'drizzle-orm'
import { alias, pgSchema, withReplicas } from 'drizzle-orm/pg-core'
import { hilo, identity, tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { withRelations } from '../harness/orms/drizzle-tables.ts'
import { isDrizzle1, isDrizzle040 } from '../harness/versions.ts'
import { connect, failure, handle, on, type Setup, scratch, setups, upsert } from './drivers.ts'

const USERS = `create table users (id bigint not null primary key, public_id varchar(36) not null unique,
  version int not null default 1, email varchar(50) unique, name varchar(50))`

const POSTS = { child: 'posts', parent: 'users', from: ['userId'], to: ['id'], one: 'user', many: 'posts' }

/** Drizzle 0.45 takes the casing as an option of the database, and 1.0 from the table. */
const snakeTable = (kit: any) => (isDrizzle1 ? kit.snakeCase.table : kit.table)

/** Drizzle 1's SQL for `with` is an error on MariaDB. */
const nests = ({ kind }: Setup) => !isDrizzle1 || kind !== 'mariadb'

const usersOf = ({ kit }: Setup, strategy: any = tsid(), required = false) =>
  snakeTable(kit)('users', {
    id: kit.key(strategy).primaryKey(),
    publicId: kit.key(uuidv7(), { column: 'varchar(36)' }).unique(),
    version: kit.version({ required }),
    email: kit.text('email'),
    name: kit.text('name'),
  })

async function open(setup: Setup, users = usersOf(setup), script = USERS) {
  const database = await scratch(setup, script)
  const db = await connect(setup, database, { casing: 'snake_case' })
  return { database, db, users, kw: await handle(db, { schema: { users } }) }
}

describe.each(setups)('writes through $name', (setup) => {
  const onMysql = setup.dialect === 'mysql'

  it('keeps the stored keys in an upsert on another unique column, and reports no other', async () => {
    const { db, kw, users } = await open(setup)
    await db.insert(users).values({ email: 'ada@example.com' })
    const [stored] = await db.select().from(users)
    const [row] = await kw.withKeys(users, [{ email: 'ada@example.com', name: 'Ada' }])
    const query = () => upsert(setup, db.insert(users).values(row), users.email, row)
    if (onMysql) {
      const error = await failure(() => query().$returningId())
      // Drizzle 1 refuses this itself.
      expect(isDrizzle1 ? error.message : error.code).toMatch(/UNSAFE_WRITE|cannot be used with/)
      await query()
    } else {
      expect(await query().returning({ id: users.id })).toEqual([{ id: stored.id }])
    }
    await upsert(setup, db.insert(users).values(row), users.email, { id: row.id })
    expect(await db.select().from(users)).toEqual([{ ...stored, name: 'Ada', version: 3 }])
  })

  it('draws keys when a prepared insert runs, even one prepared before the handle', async () => {
    const users = usersOf(setup, hilo())
    const db = await connect(setup, await scratch(setup, USERS), { casing: 'snake_case' })
    const insert = db.insert(users).values({ name: sql.placeholder('name') })
    const prepared = (onMysql ? insert.$returningId() : insert.returning({ id: users.id })).prepare('add')
    expect(await failure(() => prepared.execute({ name: 'early' }))).toMatchObject({ code: 'NOT_CONNECTED' })
    await handle(db, { schema: { users } })
    const reported = [...(await prepared.execute({ name: 'a' })), ...(await prepared.execute({ name: 'b' }))]
    expect(reported).toEqual([{ id: 1n }, { id: 2n }])
    expect(await db.select({ id: users.id }).from(users).orderBy(users.name)).toEqual(reported)
  })

  it("takes Drizzle's own writes only with a key and a version, where one is required", async () => {
    const { db, kw, users } = await open(setup, usersOf(setup, tsid(), true))
    const written = await kw.put(users, { name: 'Ada' })
    for (const write of [
      () => db.update(users).set({ name: 'x' }).where(eq(users.version, 1)),
      () => db.update(users).set({ name: 'x' }).where(eq(users.id, written.id)),
      () => upsert(setup, db.insert(users).values({ id: written.id }), users.id, { name: 'x' }),
      () => db.delete(users),
    ]) {
      expect(await failure(write)).toMatchObject({ code: 'VERSION_REQUIRED', entity: 'users' })
    }
    const at = (version: number) => and(eq(users.id, written.id), eq(users.version, version))
    await db.update(users).set(written).where(eq(users.id, written.id))
    await db.update(users).set({ name: 'x' }).where(at(2))
    await upsert(setup, db.insert(users).values({ id: written.id, version: 3 }), users.id, { name: 'y' })
    await kw.update(users, { ...written, version: 4 }, { name: sql`upper(${users.name})` })
    await db.delete(users).where(at(5))
    await kw.remove(users, await kw.put(users, {}))
    expect(await db.select().from(users)).toEqual([])
  })

  if (nests(setup))
    it("reads 64-bit keys exactly through nested relations, and leaves other tables' integers alone", async () => {
      const { kit } = setup
      const users = usersOf(setup)
      const posts = snakeTable(kit)('posts', { id: kit.key(tsid()).primaryKey(), userId: kit.keyRef(tsid()) })
      const related = withRelations({ users, posts }, [POSTS])
      const database = await scratch(
        setup,
        `${USERS}; create table posts (id bigint primary key, user_id bigint)`,
      )
      const db = await connect(setup, database, { ...related, casing: 'snake_case' })
      await handle(db)
      const post = { id: 9223372036854775807n, userId: 1000000000000000002n }
      await db.insert(users).values([{ id: post.userId }, { id: post.userId + 1n }])
      await db.insert(posts).values(post)
      const where = isDrizzle1 ? { id: post.userId } : eq(users.id, post.userId)
      expect(await db.query.users.findMany({ where, with: { posts: true } })).toMatchObject([
        { posts: [post] },
      ])
      if (isDrizzle1) return
      if (setup.driver !== 'libsql') expect(await db.select({ n: sql`7` }).from(posts)).toEqual([{ n: 7 }])

      // A database that has no handle cannot be exact, and says so.
      const stock = await connect(setup, database, { ...related, casing: 'snake_case' })
      const rounded = await failure(() => stock.query.users.findMany({ with: { posts: true } }))
      expect(rounded).toMatchObject({ code: 'UNSAFE_NUMBER' })
    })

  it('refuses a key that is no exact integer', async () => {
    const { db, users } = await open(setup)
    const find = (id: unknown) => failure(() => db.delete(users).where(eq(users.id, id)))
    expect(await find('1 or 1')).toMatchObject({ code: 'INVALID_KEY' })
    expect(await find(2 ** 60)).toMatchObject({ code: 'UNSAFE_NUMBER' })
  })

  it("returns the database's own key, and appends all of a large batch or none", async () => {
    const { kit, dialect } = setup
    const id = {
      postgres: 'bigint generated by default as identity primary key',
      mysql: 'bigint auto_increment primary key',
      sqlite: 'integer primary key autoincrement',
    }[dialect]
    const notes = kit.table('notes', {
      id: kit.key(identity({ as: 'bigint' })).primaryKey(),
      version: kit.version(),
    })
    // With a hundred columns, a statement holds 300 rows.
    const filler = Array.from({ length: 97 }, (_, at) => `c${at}`)
    const log = kit.table(
      'log',
      {
        id: kit.int('id'),
        version: kit.int('version'),
        n: kit.int('n'),
        ...Object.fromEntries(filler.map((name) => [name, kit.int(name)])),
      },
      (own: any) => [kit.primaryKey({ columns: [own.id, own.version] })],
    )
    const { db, kw } = await open(
      setup,
      notes,
      `create table notes (id ${id}, version int not null default 1);
       create table log (id int, version int, n int not null, ${filler.join(' int, ')} int, primary key (id, version))`,
    )
    expect([await kw.put(notes, {}), await kw.put(notes, {})]).toEqual(
      [1n, 2n].map((id) => ({ id, version: 1 })),
    )
    const rows = Array.from({ length: 301 }, (_, n) => ({ id: 1, n }))
    await failure(() => kw.revisions(log).appendMany([...rows, { id: 1, n: null }]))
    expect(Number(await db.$count(log))).toBe(0)
    expect((await kw.revisions(log).appendMany(rows)).at(-1)).toEqual({ id: 1, version: 301 })
  })
})

describe.each(on('node-postgres'))('PostgreSQL through $name', (setup) => {
  it('reads the primary, past replicas and the cache', async () => {
    const users = usersOf(setup)
    const cache = {
      strategy: () => 'all',
      get: async () => ({ rows: [] }),
      put: async () => {},
      onMutate: async () => {},
    }
    const primary = await connect(setup, await scratch(setup, USERS), { casing: 'snake_case', cache })
    const replica = await connect(setup, await scratch(setup, USERS), { casing: 'snake_case' })
    const db = withReplicas(primary, [replica])
    if (isDrizzle040) {
      await expect(handle(db, { schema: { users } })).rejects.toThrow(/Object\.assign\(.*\$replicas/)
      Object.assign(db, { $replicas: [replica] })
    }
    const kw = await handle(db, { schema: { users } })
    const { id } = await kw.put(users, { name: 'Ada' })
    // Drizzle 1 has no cache, and reads a replica only when told to.
    const stale = isDrizzle1 ? [(db as any).$replica] : isDrizzle040 ? [db] : [db, primary]
    for (const each of stale) expect(await each.select().from(users)).toEqual([])
    expect(await kw.modify(users, { id }, (row: any) => ({ name: `${row.name}!` }))).toEqual({
      id,
      version: 2,
    })
  })

  it('shares columns between tables, in another schema and under an alias', async () => {
    const { kit } = setup
    const common = { id: kit.key(hilo()).primaryKey(), version: kit.version(), name: kit.text('name') }
    const name = isDrizzle040 ? 'a b' : 'a "b'
    const schema = { a: pgSchema('My Shop').table(name, common), b: kit.table('b', common) } as any
    const columns = '(id bigint primary key, version int not null default 1, name text)'
    const script = `create schema "My Shop"; create table "My Shop"."${name.replace('"', '""')}" ${columns}; create table b ${columns}`
    const db = await connect(setup, await scratch(setup, script))
    await handle(db, { schema })
    for (const table of [schema.a, schema.b]) {
      await db.insert(table).values({})
      await upsert(setup, db.insert(table).values({ id: 1n }), table.id, { name: 'x' })
      const rows = await db.update(alias(table, 'other')).set({ name: 'y' }).returning()
      expect(rows).toEqual([{ id: 1n, version: 3, name: 'y' }])
    }
  })
})

describe.each(on('mysql2'))('MySQL through $name', (setup) => {
  it('keeps a UUID in 16 bytes', async () => {
    const { kit } = setup
    const column = { column: 'binary(16)' }
    const users = kit.table('users', { id: kit.key(uuidv7(), column).primaryKey(), version: kit.version() })
    const posts = kit.table('posts', { userId: kit.keyRef('user_id', uuidv7(), column) })
    const related = withRelations({ users, posts }, [POSTS])
    const script = `create table users (id binary(16) primary key, version int not null default 1);
      create table posts (user_id binary(16))`
    const database = await scratch(setup, script)
    const db = await connect(setup, database, related)
    const kw = await handle(db)
    const [{ id }] = await db.insert(users).values({}).$returningId()
    await db.insert(posts).values({ userId: id.toUpperCase() })
    await kw.update(users, { id, version: 1 }, {})
    if (nests(setup))
      expect(await db.query.users.findMany({ with: { posts: true } })).toEqual([
        { id, version: 2, posts: [{ userId: id }] },
      ])
    expect(await database.query('select lower(hex(id)) as id from users')).toEqual([
      { id: id.replaceAll('-', '') },
    ])
    expect(await failure(() => db.insert(users).values({ id: 'nope' }))).toMatchObject({
      code: 'INVALID_KEY',
    })
  })
})

describe.each(on('better-sqlite3'))('a write that starts while $name builds a checked one', (setup) => {
  const nesting = async (required: boolean) => {
    const { kit } = setup
    const logs = kit.table('logs', { id: kit.key(tsid()).primaryKey(), version: kit.version({ required }) })
    let onUpdate = () => {}
    const name = kit.text('name').$onUpdate(() => String(onUpdate()))
    const notes = kit.table('notes', { id: kit.key(tsid()).primaryKey(), version: kit.version(), name })
    const script = `create table notes (id bigint primary key, version int not null default 1, name text);
      create table logs (id bigint primary key, version int not null); insert into logs values (1, 5)`
    const db = await connect(setup, await scratch(setup, script))
    const kw = await handle(db, { schema: { notes, logs } })
    const note = await kw.put(notes, {})
    onUpdate = () => db.update(logs).set({ id: 1n }).run()
    return { update: () => kw.update(notes, note, {}), version: () => db.select().from(logs).get().version }
  }

  it('still raises its version', async () => {
    const { update, version } = await nesting(false)
    await update()
    expect(version()).toBe(6)
  })

  it('is still refused where a version is required', async () => {
    const { update, version } = await nesting(true)
    expect(await failure(update)).toMatchObject({ code: 'VERSION_REQUIRED' })
    expect(version()).toBe(5)
  })
})
