import { eq } from 'drizzle-orm'
import { hilo, tsid, ulid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { kits } from '../harness/orms/drizzle-tables.ts'
import { isDrizzle1, isDrizzle040 } from '../harness/versions.ts'
import { connect, handle, on, scratch } from './drivers.ts'

// Drizzle 1 has the validators built in. The name is a variable, as 0.45 cannot resolve it.
const validators = isDrizzle1 ? 'drizzle-orm/zod' : 'drizzle-zod'
const { createInsertSchema, createSelectSchema } = await import(validators)

describe.each(Object.entries(kits))('drizzle-zod on %s', (_dialect, kit) => {
  const uuid = uuidv7().next()
  const posts = kit.table('posts', {
    id: kit.key(uuidv7()).primaryKey(),
    userId: kit.keyRef(uuidv7()).notNull(),
    big: kit.key(tsid()),
    small: kit.keyRef(hilo({ as: 'number' })),
    code: kit.keyRef(ulid()),
    version: kit.version(),
  })
  const accepts = (values: object) => createInsertSchema(posts).safeParse({ userId: uuid, ...values }).success

  it('takes keys of the right type, or none', () => {
    const row = { id: uuid, userId: uuid, big: 2n ** 62n, small: 7, code: ulid().next(), version: 1 }
    expect([accepts({}), accepts(row)]).toEqual([true, true])
    expect(createSelectSchema(posts).parse(row)).toEqual(row)
  })

  it('rejects other values', () => {
    for (const property of ['id', 'userId', 'big', 'version']) {
      for (const value of ['x', {}, null])
        expect(accepts({ [property]: value }), `${property} ${value}`).toBe(false)
    }
    for (const values of [{ userId: undefined }, { small: 1.5 }, { code: 7 }]) {
      expect(accepts(values), JSON.stringify(values)).toBe(false)
    }
  })
})

// Drizzle 1 has no query cache, and this drizzle-seed is the one for 0.45.
if (!isDrizzle1) {
  describe.each(on('node-postgres', 'mysql2', 'better-sqlite3'))('drizzle-seed on $name', (setup) => {
    it('fills keys and references with values that can be read and written', async () => {
      const { kit, dialect } = setup
      const users = kit.table('users', { id: kit.key(tsid()).primaryKey(), version: kit.version() })
      const posts = kit.table('posts', {
        id: kit.key(uuidv7()).primaryKey(),
        userId: kit
          .keyRef('user_id', tsid())
          .notNull()
          .references(() => users.id),
      })
      const script = `create table users (id bigint primary key, version int not null default 1);
        create table posts (id ${dialect === 'postgres' ? 'uuid' : 'char(36)'} primary key, user_id bigint not null)`
      const db = await connect(setup, await scratch(setup, script))
      const kw = await handle(db, { schema: { users, posts } })
      const { seed } = await import('drizzle-seed')
      const seeding = seed(db, { users, posts } as any, { count: 5 })
      // drizzle-seed has no generator for SQLite's bigint.
      const numbered = (make: any): any => ({ users: { columns: { id: make.intPrimaryKey() } } })
      await (dialect === 'sqlite' ? seeding.refine(numbered) : seeding)
      const rows = await db.select().from(posts).innerJoin(users, eq(posts.userId, users.id))
      expect(rows).toHaveLength(5)
      for (const row of rows)
        expect(await db.select().from(posts).where(eq(posts.id, row.posts.id))).toEqual([row.posts])
      for (const user of await db.select().from(users)) await kw.update(users, user, {})
    })
  })

  const cached = isDrizzle040 ? [] : on('node-postgres', 'mysql2', 'libsql')

  describe.each(cached)('the query cache on $name', (setup) => {
    it('keeps a select by an integer key as JSON, until a checked write', async () => {
      const { kit } = setup
      const users = kit.table('users', {
        id: kit.key(tsid({ node: 1 })).primaryKey(),
        version: kit.version(),
      })
      const kept = new Map<string, string>()
      const cache = {
        strategy: () => 'all',
        get: async (name: string) => (kept.has(name) ? JSON.parse(kept.get(name)!) : undefined),
        put: async (name: string, result: unknown) => void kept.set(name, JSON.stringify(result)),
        onMutate: async () => kept.clear(),
      }
      const database = await scratch(
        setup,
        'create table users (id bigint primary key, version int not null default 1)',
      )
      const db = await connect(setup, database, { cache })
      await handle(db, { schema: { users } })
      for (const id of [7n, 2n ** 62n + 1n]) {
        const find = () => db.select().from(users).where(eq(users.id, id))
        await db.insert(users).values({ id })
        expect(await find()).toEqual([{ id, version: 1 }])
        await database.exec(`update users set version = 2 where id = ${id}`)
        expect(await find(), 'from the cache').toEqual([{ id, version: 1 }])
        await db.update(users).set({ id, version: 2 }).where(eq(users.id, id))
        expect(await find()).toEqual([{ id, version: 3 }])
      }
    })
  })
}
