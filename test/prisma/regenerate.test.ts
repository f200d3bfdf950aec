import { PrismaPg } from '@prisma/adapter-pg'
import { ulid } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, databaseKinds, orms } from '../harness/index.ts'
import { driverAdapter } from '../harness/orms/prisma.ts'
import { generated } from '../harness/orms/prisma-generate.ts'
import { datasource } from '../harness/orms/prisma-schema.ts'

const REGENERATE = { code: 'INVALID_OPTION', message: expect.stringContaining('run "prisma generate"') }

/** Whatever a schema can hold that might be read otherwise than Prisma reads it. */
const AWKWARD = String.raw`
datasource pg {
  provider = "postgresql"
  schemas  = ["public", "a \"b\""]
}
enum Role {
  USER  @map("user }")
  ADMIN

  @@schema("public")
}
// model Commented {
/// A user. @version 2 of this model.
model User {
  /// The key // not a comment.
  // A plain comment in between.
  /// @key(uuidv7())
  /// @brand
  id      String  @id(map: "pk") @default(dbgenerated()) @map(name: "user id") @pg.Uuid
  version Int     @default(value: 1) /// @version({ required: true })
  // @version
  note    String? @default("// @map(\"x\") }") @pg.VarChar(20)
  /* @key(tsid()) */
  number  BigInt  @unique @default(dbgenerated())
  /// @key(use("named"))

  code    String  @default(dbgenerated()) @pg.Char(26)
  /// @version

  /// Not the comment above.
  role    Role    @default(USER)
  tags    String[] @default(["a", "b"])
  place   Unsupported("point")?
  hidden  String? @ignore
  größe   Float   @default(-1.5)
  bossId  String? @pg.Uuid
  boss    User?   @relation("boss", fields: [bossId], references: [id], onDelete: SetNull)
  staff   User[]  @relation(name: "boss")
  items   Item[]
  groups  Group[]
  olds    Old[]   @ignore

  @@unique(fields: [code(sort: Desc), role], name: "coded", map: "u")
  @@unique([note])
  @@unique([note, role])
  @@map(name: "the \"users\"")
  @@schema("a \"b\"")
}
model Item {
  number BigInt
  /**
   * @version 2
   */
  line   Int
  /// @version
  /// @zod.min(1)
  rev    Int    @default(1)
  user   User   @relation(references: [number], fields: [number])

  @@id([number, line], name: "key")
  @@schema("public")
}
model Group {
  id    Int    @id @default(autoincrement())
  users User[]

  @@schema("public")
}
model Old {
  id     Int    @id
  userId String @pg.Uuid
  user   User   @relation(fields: [userId], references: [id])

  @@ignore
  @@schema("public")
}
view Summary {
  name String

  @@schema("public")
}`

const CHANGES: Record<string, [RegExp, string]> = {
  'an annotation on a field that was there': [
    /id +Int +@id @default\(autoincrement\(\)\)/,
    '/// @key(identity())\n$&',
  ],
  'another strategy': [/uuidv7/, 'uuidv4'],
  'a wrong annotation': [/uuidv7/, 'uuidv9'],
  'another option of @version': [/required: true/, 'required: false'],
  'no @version': [/\/\/\/ @version\(.*/, ''],
  'a new field': [/model Group \{/, '$&\n name String'],
  'a new model': [/$/, '\nmodel New {\n id Int @id\n}'],
  'a model less': [/view Summary \{[^}]*\}/, ''],
  'another @map': [/user id/, 'user_id'],
  'another @@map': [/the \\"users\\"/, 'users'],
  'another relation': [/references: \[number\]/, 'references: [id]'],
  'another primary key': [/\[number, line\]/, '[line, number]'],
}

if (orms.includes('prisma') && databaseKinds.includes('sqlite')) {
  describe("Keywright's generated module beside a client", () => {
    /** Binds a client that holds the edited schema. Neither connects. */
    async function bind(edit: (text: string) => string) {
      const { PrismaClient, keywright } = await generated(AWKWARD, ['views'])
      const keys = keywright(new PrismaPg({ host: '/nowhere' }), { strategies: { named: ulid() } })
      const client = new PrismaClient({ adapter: keys.adapter })
      client._engineConfig.inlineSchema = edit(client._engineConfig.inlineSchema)
      return keys.bind(client.$extends(keys.extension))
    }

    it('works if their schemas differ only in comments and line endings', async () => {
      expect(await bind((text) => `// Edited\n${text}`.replaceAll('\n', '\r\n'))).toHaveProperty('put')
    })

    it.each(Object.entries(CHANGES))("is refused if the client's schema has %s", async (_, [from, to]) => {
      await expect(bind((text) => text.replace(from, to))).rejects.toMatchObject(REGENERATE)
    })

    it('is refused on every call if either was generated before add-version', async () => {
      const schema = (version: string) =>
        `${datasource('sqlite')}model Note {\n id Int @id\n title String?\n${version}}`
      const older = await generated(schema(''))
      const newer = await generated(schema('/// @version\n version Int @default(1)\n'))
      const database = await createDatabase('sqlite')
      onTestFinished(database.drop)
      await database.exec(`
        create table Note (id integer primary key, title text, version integer not null default 1);
        insert into Note (id) values (1)`)
      for (const [{ PrismaClient }, { keywright }] of [
        [newer, older],
        [older, newer],
      ] as const) {
        const keys = keywright(await driverAdapter(database, 1))
        const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)
        onTestFinished(() => prisma.$disconnect())
        const write = prisma.note.update({ where: { id: 1, version: 1 }, data: { title: 'lost' } })
        await expect(write).rejects.toMatchObject(REGENERATE)
        expect(() => keys.bind(prisma)).toThrow(expect.objectContaining(REGENERATE))
      }
      expect(await database.query('select title from Note')).toEqual([{ title: null }])
    })
  })
}
