import { describe, expect, it } from 'vitest'
import { projectAt } from './projects/prisma.ts'
import {
  contents,
  inProcess,
  json,
  kindsFor,
  read,
  testDatabase,
  testProject,
  windows,
  writeFiles,
} from './run.ts'

const USERS = `// People, and what they follow.
model User {
  /// The number on their card.
  id       Int    @id @default(autoincrement()) @map("user_id") // never reused
  fullName String @map("full_name")
  posts    Post[] @relation("wrote")
  follows  Tag[]

  @@map("people")
}
`
const POSTS = `model Post {
  id       Int    @id @default(autoincrement())
  title    String
  authorId Int?
  author   User?  @relation("wrote", fields: [authorId], references: [id])

  @@index([authorId])
}

model Tag {
  id    Int    @id @default(autoincrement())
  users User[]
}
`

describe.each(kindsFor('prisma', 'postgres', 'sqlite'))('a Prisma project on %s', (kind) => {
  const isSqlite = kind === 'sqlite'
  const id = isSqlite ? 'integer not null primary key autoincrement' : 'serial primary key'
  const pair = isSqlite
    ? '); create unique index "_TagToUser_AB_unique" on "_TagToUser" ("A", "B")'
    : ', constraint "_TagToUser_AB_pkey" primary key ("A", "B"))'

  it('edits a schema of several files, and follows relations that only Prisma knows', async () => {
    const database = await testDatabase(kind)
    const folder = testProject({
      '.env': `DATABASE_URL=${database.url}`,
      'prisma.config.ts': "export default { schema: 'prisma' }\n",
      'prisma/schema.prisma': `datasource db {\n  provider = "${isSqlite ? kind : 'postgresql'}"\n  relationMode = "prisma"\n}\n`,
      'prisma/models/users.prisma': USERS.replaceAll('\n', '\r\n'),
      'prisma/models/posts.prisma': POSTS,
    })
    const project = await projectAt(
      folder,
      database,
      `create table people (user_id ${id}, full_name text not null);
      create table "Post" (id ${id}, title text not null, "authorId" integer);
      create index "Post_authorId_idx" on "Post" ("authorId");
      create table "Tag" (id ${id});
      create table "_TagToUser" ("A" integer not null, "B" integer not null${pair};
      create index "_TagToUser_B_index" on "_TagToUser" ("B");
      insert into people (full_name) values ('Ada'), ('Grace');
      insert into "Post" (title, "authorId") values ('Notes', 2);
      insert into "Tag" (id) values (7);
      insert into "_TagToUser" values (7, 1);`,
    )
    await json(folder, 'generate add-version User')
    expect((await json(folder, 'generate rekey User Tag --to uuidv7')).manual).toEqual([])
    await project.migrate()

    expect(await project.drift!()).toEqual([])
    expect(
      await database.query(`select author.full_name as author, fan.full_name as fan from "Post"
        join people author on author.user_id = "authorId" cross join "Tag"
        join "_TagToUser" on "A" = "Tag".id join people fan on fan.user_id = "B"`),
    ).toEqual([{ author: 'Grace', fan: 'Ada' }])
    expect(read(folder, 'prisma/models/users.prisma')).toBe(
      windows(`// People, and what they follow.
model User {
  /// The number on their card.
  /// @key(uuidv7())
  id       String @id @default(dbgenerated()) @map("user_id")${isSqlite ? '' : ' @db.Uuid'} // never reused
  fullName String @map("full_name")
  posts    Post[] @relation("wrote")
  follows  Tag[]
  /// @version
  version  Int @default(1)

  @@map("people")
}
`).slice(1),
    )

    writeFiles(folder, {
      'prisma/migrations/99990101000000_bio/migration.sql': 'ALTER TABLE "people" ADD "bio" TEXT;',
    })
    const before = contents(folder)
    expect(await inProcess(folder, 'generate add-key User --column uid --to ulid')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('99990101000000_bio concerns people and has not run'),
    })
    expect(contents(folder)).toEqual(before)
  })
})
