import { describe, expect, it } from 'vitest'
import { CHANGES, changedLines, edit, itKeepsTheRest, renamed, type SchemaFile } from './editing.ts'

const source = `import { relations } from 'drizzle-orm'
import { index, integer, pgTable, serial, text } from 'drizzle-orm/pg-core'

export const users = pgTable('users', {
  id: serial('id').primaryKey(),
  tenantId: integer('tenant_id').notNull(),
  name: text('name').notNull(),
})

export const posts = pgTable('posts', {
  id: serial('id').primaryKey(),
  userId: integer('user_id').notNull().references(() => users.id, { onDelete: 'cascade' }),
})

export const postRelations = relations(posts, ({ one }) => ({
  user: one(users, { fields: [posts.userId], references: [users.id] }),
}))

export const revisions = pgTable('revisions', {
  id: serial('id').primaryKey(),
  code: text('code').notNull(),
}, (t) => [index('by_code').on(t.code)])
`
const schema: SchemaFile = { orm: 'drizzle', file: 'schema.ts', source }

function on(dialect: 'mysql' | 'sqlite'): SchemaFile {
  const counted = dialect === 'mysql' ? "int('id').autoincrement()" : "int('id')"
  const spelled = source.replaceAll('pg', dialect).replaceAll("serial('id')", counted)
  return { ...schema, dialect, source: spelled.replace(' serial,', '').replaceAll('integer', 'int') }
}

describe('the editor of Drizzle schemas', () => {
  it('adds a version', async () => {
    expect(await changedLines(schema, CHANGES.version)).toMatchInlineSnapshot(`
      "
      +import { version } from 'keywright/drizzle/pg'
      +  version: version('version'),
      "
    `)
  })

  it('widens a key and its references', async () => {
    expect(await changedLines(schema, CHANGES.widen)).toMatchInlineSnapshot(`
      "
      -import { index, integer, pgTable, serial, text } from 'drizzle-orm/pg-core'
      +import { index, integer, pgTable, serial, text, bigserial, bigint } from 'drizzle-orm/pg-core'
      -  id: serial('id').primaryKey(),
      +  id: bigserial('id', { mode: 'number' }).primaryKey(),
      -  userId: integer('user_id').notNull().references(() => users.id, { onDelete: 'cascade' }),
      +  userId: bigint('user_id', { mode: 'number' }).notNull().references(() => users.id, { onDelete: 'cascade' }),
      "
    `)
  })

  it('hands a key over to a strategy', async () => {
    expect(await changedLines(schema, CHANGES.adopt)).toMatchInlineSnapshot(`
      "
      +import { tsid } from 'keywright'
      +import { key, keyRef } from 'keywright/drizzle/pg'
      -  id: serial('id').primaryKey(),
      +  id: key('id', tsid()).primaryKey(),
      -  userId: integer('user_id').notNull().references(() => users.id, { onDelete: 'cascade' }),
      +  userId: keyRef('user_id', tsid()).notNull().references(() => users.id, { onDelete: 'cascade' }),
      "
    `)
  })

  it('gives a key and its references another type', async () => {
    expect(await changedLines(schema, CHANGES.rekey)).toMatchInlineSnapshot(`
      "
      +import { uuidv7 } from 'keywright'
      +import { key, keyRef } from 'keywright/drizzle/pg'
      -  id: serial('id').primaryKey(),
      +  id: key('id', uuidv7()).primaryKey(),
      -  userId: integer('user_id').notNull().references(() => users.id, { onDelete: 'cascade' }),
      +  userId: keyRef('user_id', uuidv7()).notNull().references(() => users.id, { onDelete: 'cascade' }),
      "
    `)
  })

  it('adds a second key with its unique index', async () => {
    expect(await changedLines(schema, CHANGES.addKey)).toMatchInlineSnapshot(`
      "
      -import { index, integer, pgTable, serial, text } from 'drizzle-orm/pg-core'
      +import { index, integer, pgTable, serial, text, uniqueIndex } from 'drizzle-orm/pg-core'
      +import { uuidv4 } from 'keywright'
      +import { key } from 'keywright/drizzle/pg'
      -})
      +  publicId: key('public_id', uuidv4()),
      +}, (t) => [
      +  uniqueIndex('users_public_id_key').on(t.publicId),
      +])
      "
    `)
  })

  it('makes a composite key, and widens the relation to it', async () => {
    expect(await changedLines(schema, CHANGES.composite)).toMatchInlineSnapshot(`
      "
      -import { index, integer, pgTable, serial, text } from 'drizzle-orm/pg-core'
      +import { index, integer, pgTable, serial, text, primaryKey, foreignKey } from 'drizzle-orm/pg-core'
      -  id: serial('id').primaryKey(),
      +  id: serial('id').notNull(),
      -})
      +}, (t) => [
      +  primaryKey({ name: 'users_pkey', columns: [t.tenantId, t.id] }),
      +])
      -  userId: integer('user_id').notNull().references(() => users.id, { onDelete: 'cascade' }),
      -})
      +  userId: integer('user_id').notNull(),
      +  tenantId: integer('tenant_id').notNull(),
      +}, (t) => [
      +  foreignKey({ name: 'posts_user_id_fkey', columns: [t.tenantId, t.userId], foreignColumns: [users.tenantId, users.id] }).onDelete('cascade'),
      +])
      -  user: one(users, { fields: [posts.userId], references: [users.id] }),
      +  user: one(users, { fields: [posts.tenantId, posts.userId], references: [users.tenantId, users.id] }),
      "
    `)
  })

  it('replaces an external key and its index', async () => {
    expect(await changedLines(schema, CHANGES.keyMap)).toMatchInlineSnapshot(`
      "
      -import { index, integer, pgTable, serial, text } from 'drizzle-orm/pg-core'
      +import { integer, pgTable, serial, text, primaryKey, uniqueIndex } from 'drizzle-orm/pg-core'
      +import { uuidv7 } from 'keywright'
      +import { key } from 'keywright/drizzle/pg'
      -  id: serial('id').primaryKey(),
      -  code: text('code').notNull(),
      -}, (t) => [index('by_code').on(t.code)])
      +  id: serial('id').notNull(),
      +  uid: key('uid', uuidv7()),
      +  version: integer('version').notNull(),
      +}, (t) => [primaryKey({ name: 'revisions_pkey', columns: [t.uid, t.version] }), uniqueIndex('revisions_id_key').on(t.id)])
      "
    `)
  })

  it('maps a property to a renamed column', async () => {
    expect(await renamed(schema, 'posts', 'user_id')).toBe(source.replace('user_id', 'user_id_new'))
  })

  itKeepsTheRest(schema)

  it('uses the types of MySQL', async () => {
    expect(await changedLines(on('mysql'), CHANGES.widen)).toMatchInlineSnapshot(`
      "
      -import { index, int, mysqlTable, text } from 'drizzle-orm/mysql-core'
      +import { index, int, mysqlTable, text, bigint } from 'drizzle-orm/mysql-core'
      -  id: int('id').autoincrement().primaryKey(),
      +  id: bigint('id', { mode: 'number' }).autoincrement().primaryKey(),
      -  userId: int('user_id').notNull().references(() => users.id, { onDelete: 'cascade' }),
      +  userId: bigint('user_id', { mode: 'number' }).notNull().references(() => users.id, { onDelete: 'cascade' }),
      "
    `)
    expect(await changedLines(on('mysql'), CHANGES.composite)).toMatchInlineSnapshot(`
      "
      -import { index, int, mysqlTable, text } from 'drizzle-orm/mysql-core'
      +import { index, int, mysqlTable, text, primaryKey, foreignKey } from 'drizzle-orm/mysql-core'
      -  id: int('id').autoincrement().primaryKey(),
      +  id: int('id').notNull(),
      -})
      +}, (t) => [
      +  primaryKey({ columns: [t.tenantId, t.id] }),
      +])
      -  userId: int('user_id').notNull().references(() => users.id, { onDelete: 'cascade' }),
      -})
      +  userId: int('user_id').notNull(),
      +  tenantId: int('tenant_id').notNull(),
      +}, (t) => [
      +  foreignKey({ name: 'posts_user_id_fkey', columns: [t.tenantId, t.userId], foreignColumns: [users.tenantId, users.id] }).onDelete('cascade'),
      +])
      -  user: one(users, { fields: [posts.userId], references: [users.id] }),
      +  user: one(users, { fields: [posts.tenantId, posts.userId], references: [users.tenantId, users.id] }),
      "
    `)
  })

  it('uses the types of SQLite', async () => {
    expect(await changedLines(on('sqlite'), CHANGES.widen)).toMatchInlineSnapshot(`
      "

      "
    `)
    expect(await changedLines(on('sqlite'), CHANGES.composite)).toMatchInlineSnapshot(`
      "
      -import { index, int, sqliteTable, text } from 'drizzle-orm/sqlite-core'
      +import { index, int, sqliteTable, text, integer, primaryKey, foreignKey } from 'drizzle-orm/sqlite-core'
      -  id: int('id').primaryKey(),
      +  id: int('id').notNull(),
      -})
      +}, (t) => [
      +  primaryKey({ columns: [t.tenantId, t.id] }),
      +])
      -  userId: int('user_id').notNull().references(() => users.id, { onDelete: 'cascade' }),
      -})
      +  userId: int('user_id').notNull(),
      +  tenantId: integer('tenant_id').notNull(),
      +}, (t) => [
      +  foreignKey({ name: 'posts_user_id_fkey', columns: [t.tenantId, t.userId], foreignColumns: [users.tenantId, users.id] }).onDelete('cascade'),
      +])
      -  user: one(users, { fields: [posts.userId], references: [users.id] }),
      +  user: one(users, { fields: [posts.tenantId, posts.userId], references: [users.tenantId, users.id] }),
      "
    `)
  })

  it("declares Keywright's tables in a file that the schema exports", async () => {
    const { files } = await edit(schema, { kind: 'setup' })
    expect(files['schema.ts']).toBe(`${source}\nexport * from './keywright-tables'\n`)
    expect(files['keywright-tables.ts']).toContain(
      "export const keywrightFormat = pgTable(\n  'keywright_format',",
    )
  })

  it("leaves a column that the project's own function makes to the user", async () => {
    const hidden = source.replace("serial('id').primaryKey()", 'ourId()')
    expect((await edit({ ...schema, source: hidden }, CHANGES.widen)).manual).toMatchInlineSnapshot(`
      [
        {
          "column": "id",
          "edit": "Declare id as bigint, not null, generated by the database, the primary key",
          "reason": "ourId() hides what the column is",
          "table": "users",
        },
      ]
    `)
  })
})
