import { describe, expect, it } from 'vitest'
import { CHANGES, changedLines, edit, itKeepsTheRest, renamed, type SchemaFile } from './editing.ts'

const source = `datasource db {
  provider = "postgresql"
}

model User {
  id       Int    @id @default(autoincrement())
  tenantId Int    @map("tenant_id")
  name     String
  posts    Post[]

  @@map("users")
}

model Post {
  id     Int  @id @default(autoincrement())
  userId Int  @map("user_id")
  user   User @relation(fields: [userId], references: [id], onDelete: Cascade)

  @@map("posts")
}

model Revision {
  id   Int    @id @default(autoincrement())
  code String

  @@index([code], map: "by_code")
  @@map("revisions")
}
`
const schema: SchemaFile = { orm: 'prisma', file: 'schema.prisma', source }

function on(dialect: 'mysql' | 'sqlite'): SchemaFile {
  return { ...schema, dialect, source: source.replace('postgresql', dialect) }
}

describe('the editor of Prisma schemas', () => {
  it('adds a version', async () => {
    expect(await changedLines(schema, CHANGES.version)).toMatchInlineSnapshot(`
      "
      +  /// @version
      +  version  Int @default(1)
      "
    `)
  })

  it('widens a key and its references', async () => {
    expect(await changedLines(schema, CHANGES.widen)).toMatchInlineSnapshot(`
      "
      -  id       Int    @id @default(autoincrement())
      +  id       BigInt @id @default(autoincrement())
      -  userId Int  @map("user_id")
      +  userId BigInt @map("user_id")
      "
    `)
  })

  it('hands a key over to a strategy', async () => {
    expect(await changedLines(schema, CHANGES.adopt)).toMatchInlineSnapshot(`
      "
      -  id       Int    @id @default(autoincrement())
      +  /// @key(tsid())
      +  id       BigInt @id @default(dbgenerated())
      -  userId Int  @map("user_id")
      +  userId BigInt @map("user_id")
      "
    `)
  })

  it('gives a key and its references another type', async () => {
    expect(await changedLines(schema, CHANGES.rekey)).toMatchInlineSnapshot(`
      "
      -  id       Int    @id @default(autoincrement())
      +  /// @key(uuidv7())
      +  id       String @id @default(dbgenerated()) @db.Uuid
      -  userId Int  @map("user_id")
      +  userId String @map("user_id") @db.Uuid
      "
    `)
  })

  it('adds a second key with its unique index', async () => {
    expect(await changedLines(schema, CHANGES.addKey)).toMatchInlineSnapshot(`
      "
      +  /// @key(uuidv4())
      +  publicId String @db.Uuid @default(dbgenerated()) @map("public_id") @unique
      "
    `)
  })

  it('makes a composite key, and widens the relation to it', async () => {
    expect(await changedLines(schema, CHANGES.composite)).toMatchInlineSnapshot(`
      "
      -  id       Int    @id @default(autoincrement())
      +  id       Int    @default(autoincrement())
      +  @@id([tenantId, id])
      -  user   User @relation(fields: [userId], references: [id], onDelete: Cascade)
      +  user   User @relation(fields: [tenantId, userId], references: [tenantId, id], onDelete: Cascade)
      +  tenantId Int @map("tenant_id")
      "
    `)
  })

  it('replaces an external key and its index', async () => {
    expect(await changedLines(schema, CHANGES.keyMap)).toMatchInlineSnapshot(`
      "
      -  id   Int    @id @default(autoincrement())
      -  code String
      +  id   Int    @default(autoincrement()) @unique
      +  /// @key(uuidv7())
      +  uid  String @db.Uuid @default(dbgenerated())
      +  version Int
      -  @@index([code], map: "by_code")
      +  @@id([uid, version])
      "
    `)
  })

  it('maps a property to a renamed column', async () => {
    expect(await renamed(schema, 'posts', 'user_id')).toBe(source.replace('user_id', 'user_id_new'))
    expect(await renamed(schema, 'users', 'id')).toBe(source.replace('autoincrement())', '$& @map("id_new")'))
  })

  itKeepsTheRest(schema)

  it('refuses to rename a column of an implicit many-to-many relation', async () => {
    await expect(renamed(schema, '_PostToUser', 'A')).rejects.toThrow(/implicit many-to-many relation/)
  })

  it('uses the types of MySQL', async () => {
    expect(await changedLines(on('mysql'), CHANGES.widen)).toMatchInlineSnapshot(`
      "
      -  id       Int    @id @default(autoincrement())
      +  id       BigInt @id @default(autoincrement())
      -  userId Int  @map("user_id")
      +  userId BigInt @map("user_id")
      "
    `)
    expect(await changedLines(on('mysql'), CHANGES.composite)).toMatchInlineSnapshot(`
      "
      -  id       Int    @id @default(autoincrement())
      +  id       Int
      +  @@id([tenantId, id])
      -  user   User @relation(fields: [userId], references: [id], onDelete: Cascade)
      +  user   User @relation(fields: [tenantId, userId], references: [tenantId, id], onDelete: Cascade)
      +  tenantId Int @map("tenant_id")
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
      -  id       Int    @id @default(autoincrement())
      +  id       Int
      +  @@id([tenantId, id])
      -  user   User @relation(fields: [userId], references: [id], onDelete: Cascade)
      +  user   User @relation(fields: [tenantId, userId], references: [tenantId, id], onDelete: Cascade)
      +  tenantId Int @map("tenant_id")
      "
    `)
  })

  it("declares Keywright's tables once, out of the client's sight", async () => {
    const { files } = await edit(schema, { kind: 'setup' })
    const edited = files['schema.prisma'] as string
    expect(edited.startsWith(source)).toBe(true)
    expect(edited).toMatch(/model keywright_format {[^}]*@@ignore\n}/)
    expect((await edit({ ...schema, source: edited }, { kind: 'setup' })).files).toEqual({})
  })

  it('leaves a table without a model to the user', async () => {
    const { manual } = await edit({ ...schema, source: source.replace('"posts"', '"drafts"') }, CHANGES.widen)
    expect(manual).toMatchInlineSnapshot(`
      [
        {
          "column": "user_id",
          "edit": "Declare user_id as bigint, not null, no database default",
          "reason": "the Prisma schema has no model for the table",
          "table": "posts",
        },
      ]
    `)
  })
})
