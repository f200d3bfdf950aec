import { sql } from 'drizzle-orm'
import type { BetterSQLite3Database } from 'drizzle-orm/better-sqlite3'
import type { LibSQLDatabase } from 'drizzle-orm/libsql'
import { mysqlTable } from 'drizzle-orm/mysql-core'
import type { MySql2Database } from 'drizzle-orm/mysql2'
import type { NodePgDatabase } from 'drizzle-orm/node-postgres'
import { integer, pgTable, primaryKey, text, withReplicas } from 'drizzle-orm/pg-core'
import { sqliteTable } from 'drizzle-orm/sqlite-core'
import { type Branded, flake53, identity, tsid, uuidv7 } from 'keywright'
import { keywright } from 'keywright/drizzle'
import * as mysql from 'keywright/drizzle/mysql'
import { key, keyRef, version } from 'keywright/drizzle/pg'
import * as sqlite from 'keywright/drizzle/sqlite'
import { expectTypeOf } from 'vitest'

const users = pgTable('users', {
  id: key(tsid(), { brand: 'User' }).primaryKey(),
  revision: version('rev'),
  name: text().notNull(),
})
const posts = pgTable('posts', {
  id: key('post_id', tsid(), { brand: 'Post' }).primaryKey(),
  userId: keyRef(tsid(), { brand: 'User' }).references(() => users.id),
})
const hybrid = pgTable('hybrid', {
  id: integer().primaryKey().generatedAlwaysAsIdentity(),
  publicId: key(uuidv7()).unique(),
})
const log = pgTable(
  'log',
  { id: keyRef(tsid()).notNull(), version: integer().notNull(), to: text() },
  (t) => [primaryKey({ columns: [t.id, t.version] })],
)
type UserId = Branded<bigint, 'User'>

expectTypeOf<typeof users.$inferSelect>().toEqualTypeOf<{ id: UserId; revision: number; name: string }>()
expectTypeOf<(typeof posts.$inferSelect)['userId']>().toEqualTypeOf<UserId | null>()

declare const db: NodePgDatabase
const kw = await keywright(db)
await keywright(withReplicas(db, [db]), { schema: { users }, leaseConnection: db })
await db.insert(users).values({ name: 'Ada' })

const written = await kw.put(users, { name: 'Ada' })
expectTypeOf(written).toEqualTypeOf<{ id: UserId; revision: number }>()
await kw.put(users, { ...written, name: 'Grace' })
await db.transaction((tx) => kw.update(users, written, { name: sql`upper(name)` }, { tx }))
await kw.modify(users, { id: written.id }, (row) => ({ name: row.name.trim() }))
expectTypeOf(await kw.next(hybrid)).toEqualTypeOf<string>()
expectTypeOf((await kw.keyMap('legacy', users).resolve('A')).key).toEqualTypeOf<UserId>()
expectTypeOf((await kw.withKeys(users, [{ name: 'Ada' }]))[0]!.id).toEqualTypeOf<UserId>()
expectTypeOf((await kw.revisions(log).append({ id: 1n, to: 'Hamburg' })).version).toEqualTypeOf<number>()

const postId = await kw.next(posts)
// @ts-expect-error another entity's key
await kw.remove(users, { id: postId, revision: 1 })
// @ts-expect-error another entity's key
await db.insert(posts).values({ userId: postId })
// @ts-expect-error the version is missing
await kw.update(users, { id: written.id }, {})
// @ts-expect-error no such column
await kw.update(users, written, { nmae: 'Ada' })
// @ts-expect-error a new row needs its name
await kw.put(users, {})
// @ts-expect-error a database is no transaction
await kw.put(users, { name: 'Ada' }, { tx: db })
// @ts-expect-error only synchronous drivers have it
kw.sync
// @ts-expect-error the strategy was not called
key(tsid)

const notes = sqliteTable('notes', { id: sqlite.key(flake53()).primaryKey(), version: sqlite.version() })
declare const embedded: BetterSQLite3Database
const local = await keywright(embedded, { schema: { notes } })
embedded.transaction((tx) => {
  expectTypeOf(local.sync.put(notes, {}, { tx })).toEqualTypeOf<{ id: number; version: number }>()
  // @ts-expect-error a synchronous transaction cannot wait
  local.put(notes, {}, { tx })
})
declare const libsql: LibSQLDatabase
const remote = await keywright(libsql, { schema: { notes } })
await libsql.transaction((tx) => remote.put(notes, {}, { tx }))

const orders = mysqlTable('orders', { id: mysql.key(uuidv7()).primaryKey(), version: mysql.version() })
const counted = mysqlTable('counted', { id: mysql.key(identity()).primaryKey() })
declare const server: MySql2Database
expectTypeOf(await server.insert(orders).values({}).$returningId()).toEqualTypeOf<{ id: string }[]>()
expectTypeOf(await server.insert(counted).values({}).$returningId()).toEqualTypeOf<{ id: number }[]>()
const onMysql = await keywright(server, { schema: { orders } })
await server.transaction((tx) => onMysql.put(orders, {}, { tx }))
