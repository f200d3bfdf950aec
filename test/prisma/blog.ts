import { onTestFinished } from 'vitest'
import { createDatabase, type Database, type DatabaseKind, DIALECT_OF } from '../harness/index.ts'
import { driverAdapter, transactionOptions } from '../harness/orms/prisma.ts'
import { generated } from '../harness/orms/prisma-generate.ts'
import { datasource } from '../harness/orms/prisma-schema.ts'
import { isPrisma6 } from '../harness/versions.ts'

export type RelationMode = 'foreignKeys' | 'prisma'

const MODELS = `
model Author {
  /// @key(tsid())
  id      BigInt   @id @default(dbgenerated())
  /// @version
  version Int      @default(1) @map("row version")
  name    String?  @unique
  posts   Post[]
  profile Profile?
  entries Entry[]
  months  Month[]
  @@map("the authors")
}
model Post {
  /// @key(uuidv7())
  id        String   @id @default(dbgenerated())
  /// @version
  version   Int      @default(1)
  title     String?
  updatedAt DateTime @updatedAt
  authorId  BigInt?  @map("author id")
  author    Author?  @relation(fields: [authorId], references: [id], onDelete: SetNull)
  tags      Tag[]
  @@unique([id, version])
  @@index([authorId])
}
model Tag {
  /// @key(uuidv4())
  id      String @id @default(dbgenerated())
  /// @version
  version Int    @default(1)
  posts   Post[]
}
model Profile {
  /// @key(ulid())
  id       String  @id @default(dbgenerated())
  /// @version
  version  Int     @default(1)
  data     String?
  authorId BigInt? @unique
  author   Author? @relation(fields: [authorId], references: [id], onDelete: Cascade)
}
model Entry {
  /// @key(hilo({ blockSize: 2 }))
  id       BigInt  @id @default(dbgenerated())
  /// @version({ required: true })
  version  Int     @default(1)
  note     String?
  authorId BigInt?
  author   Author? @relation(fields: [authorId], references: [id])
  @@index([authorId])
}
model Month {
  /// @key(derived("{authorId}-{label}"))
  id       String @id @default(dbgenerated())
  label    String
  authorId BigInt
  author   Author @relation(fields: [authorId], references: [id])
  @@index([authorId])
}`

/** The emulated relations also join in SQL where they can, so that both ways to load a relation are run. */
export const blogClient = (kind: DatabaseKind, mode: RelationMode = 'foreignKeys') =>
  generated(
    datasource(kind, mode) + MODELS,
    mode === 'prisma' && kind !== 'sqlite' && !isPrisma6 ? ['relationJoins'] : [],
  )

export async function createBlogTables({ dialect, exec }: Database): Promise<void> {
  const text = 'varchar(191)'
  const time = dialect.name === 'postgres' ? 'timestamp(3)' : 'datetime(3)'
  const version = 'integer not null default 1'
  const script = `
    create table "the authors" (id bigint not null primary key, "row version" ${version}, name ${text} unique);
    create table "Post" (id ${text} not null primary key, version ${version}, title ${text},
      "updatedAt" ${dialect.name === 'sqlite' ? 'datetime' : time}, "author id" bigint);
    create index post_author on "Post" ("author id");
    create table "Profile" (id ${text} not null primary key, version ${version}, data ${text}, "authorId" bigint unique);
    create table "Tag" (id ${text} not null primary key, version ${version});
    create table "_PostToTag" ("A" ${text} not null, "B" ${text} not null, primary key ("A", "B"));
    create table "Entry" (id bigint not null primary key, version ${version}, note ${text}, "authorId" bigint);
    create table "Month" (id ${text} not null primary key, label ${text}, "authorId" bigint)`
  await exec(dialect.name === 'mysql' ? script.replaceAll('"', '`') : script)
}

export async function createBlogDatabase(kind: DatabaseKind): Promise<Database> {
  const database = await createDatabase(kind)
  if (kind === 'sqlite') await database.exec('pragma journal_mode = wal')
  await createBlogTables(database)
  await database.setUp()
  return database
}

/** A wired client, and a stock one on the same database. */
export async function startBlog(kind: DatabaseKind, mode?: RelationMode) {
  const { PrismaClient, Prisma, keywright } = await blogClient(kind, mode)
  const database = await createBlogDatabase(kind)
  const keys = keywright(await driverAdapter(database, 8))
  const options = { transactionOptions, errorFormat: 'minimal' }
  const prisma = new PrismaClient({ adapter: keys.adapter, ...options }).$extends(keys.extension)
  const stock = new PrismaClient({ adapter: await driverAdapter(database, 8), ...options })
  const kw = keys.bind(prisma)
  const stop = async () => {
    await kw.close()
    await Promise.all([prisma.$disconnect(), stock.$disconnect()])
    await database.drop()
  }
  return { database, keys, prisma, stock, kw, Prisma, stop, dialect: DIALECT_OF[kind] }
}

export type Blog = Awaited<ReturnType<typeof startBlog>>

export async function blogDatabase(kind: DatabaseKind) {
  const database = await createBlogDatabase(kind)
  onTestFinished(database.drop)
  return database
}

export async function wire(kind: DatabaseKind, adapter: object, options?: object, clientOptions?: object) {
  const { PrismaClient, keywright } = await blogClient(kind)
  const keys = keywright(adapter, options)
  const prisma = new PrismaClient({ adapter: keys.adapter, transactionOptions, ...clientOptions }).$extends(
    keys.extension,
  )
  onTestFinished(() => prisma.$disconnect())
  return { keys, prisma }
}
