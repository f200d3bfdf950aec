import { eq, inArray, sql } from 'drizzle-orm'
import { tsid, ulid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { withRelations } from '../harness/orms/drizzle-tables.ts'
import { isDrizzle1 } from '../harness/versions.ts'
import { codeOf, connect, handle, recorder, type Setup, scratch, setups } from './drivers.ts'

const [NEW, OLD] = [ulid().next(), ulid().next().toLowerCase()]
const POSTS = { child: 'posts', parent: 'users', from: ['userId'], to: ['id'], one: 'user', many: 'posts' }

async function open(setup: Setup) {
  const { kit, dialect } = setup
  const users = kit.table('users', { id: kit.key(ulid()).primaryKey(), name: kit.text('name') })
  const posts = kit.table('posts', {
    id: kit.key(tsid({ node: 1 })).primaryKey(),
    userId: kit.keyRef('user_id', ulid()).references(() => users.id),
  })
  const text = dialect === 'mysql' ? 'varchar(26) collate utf8mb4_bin' : 'varchar(26)'
  const script = `create table users (id ${text} primary key, name varchar(20));
    create table posts (id bigint primary key, user_id ${text}, foreign key (user_id) references users (id));
    insert into users values ('${NEW}', 'new'), ('${OLD}', 'old')`
  const { sent, logger } = recorder()
  const db = await connect(setup, await scratch(setup, script), {
    ...withRelations({ users, posts }, [POSTS]),
    logger,
  })
  await handle(db)
  return { db, users, posts, sent }
}

describe.each(setups)("spellings in Drizzle's own queries, through $name", (setup) => {
  it('reach a canonical key and one that is stored otherwise, in every kind of filter', async () => {
    const { db, users, posts, sent } = await open(setup)
    const where = (condition: unknown) => db.select().from(users).where(condition).orderBy(users.name)
    const prepared = where(eq(users.id, sql.placeholder('id'))).prepare('by id')
    const related = (id: unknown) =>
      db.query.users.findMany({ where: isDrizzle1 ? { id } : eq(users.id, id) })
    const preparedRelated = related(sql.placeholder('id')).prepare('related')
    for (const [given, row] of [
      [NEW.toLowerCase(), { id: NEW, name: 'new' }],
      [OLD, { id: OLD, name: 'old' }],
    ] as const) {
      expect(await where(eq(users.id, given))).toEqual([row])
      expect(await prepared.execute({ id: given })).toEqual([row])
      expect(await related(given)).toEqual([row])
      expect(await preparedRelated.execute({ id: given })).toEqual([row])
      expect(Number(await db.$count(users, eq(users.id, given)))).toBe(1)
      await db.insert(posts).values({ userId: given })
      expect(await db.select({ id: posts.userId }).from(posts).where(eq(posts.userId, given))).toEqual([
        { id: row.id },
      ])
    }
    expect(await where(inArray(users.id, [NEW.toLowerCase(), OLD]))).toHaveLength(2)
    await db.update(posts).set({ userId: NEW.toLowerCase() }).where(eq(posts.userId, OLD))
    await db.delete(users).where(eq(users.id, OLD))
    sent.length = 0
    expect(await where(eq(users.id, NEW))).toEqual([{ id: NEW, name: 'new' }])
    expect(sent, 'a canonical key needs no look-up').toHaveLength(1)
  })

  it('store the key that a prepared insert is given in the canonical spelling', async () => {
    const { db, users, posts } = await open(setup)
    const id = ulid().next()
    const prepared = (table: unknown, name: string) =>
      db
        .insert(table)
        .values({ id: sql.placeholder('id') })
        .prepare(name)
    await prepared(users, 'user').execute({ id: id.toLowerCase() })
    expect(await db.select().from(users).where(eq(users.id, id))).toEqual([{ id, name: null }])
    expect(await codeOf(() => prepared(posts, 'post').execute({ id: 2 ** 60 }))).toBe('UNSAFE_NUMBER')
  })

  it('take a 64-bit key as text and refuse a rounded one, also for a placeholder', async () => {
    const { db, posts } = await open(setup)
    const id = tsid({ node: 1 }).next()
    await db.insert(posts).values({ id: tsid().format(id) })
    const prepared = db
      .select()
      .from(posts)
      .where(eq(posts.id, sql.placeholder('id')))
      .prepare('by id')
    const related = (id: unknown) =>
      db.query.posts.findMany({ where: isDrizzle1 ? { id } : eq(posts.id, id) })
    for (const find of [(id: unknown) => prepared.execute({ id }), related]) {
      expect(await find(tsid().format(id))).toEqual([{ id, userId: null }])
      expect(await codeOf(() => find(Number(id)))).toBe('UNSAFE_NUMBER')
    }
  })
})
