import { describe, expect, it } from 'vitest'
import { projectAt } from './projects/prisma.ts'
import { contents, inProcess, json, kindsFor, read, testDatabase, testProject } from './run.ts'

/** The command is refused with this message, and leaves the project as it was. */
async function expectRefused(folder: string, command: string, message: RegExp) {
  const before = contents(folder)
  expect(await inProcess(folder, command)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(message),
  })
  expect(contents(folder)).toEqual(before)
}

const MODELS = `model User {
  id      Int      @id
  profile Profile?
  badge   Badge?
}
model Profile {
  id     Int  @id
  userId Int  @unique
  user   User @relation(fields: [userId], references: [id])
}
model Badge {
  userId Int  @id
  user   User @relation(fields: [userId], references: [id])
}
model Post {
  id   Int   @id
  tags Tag[]
}
model Tag {
  id    Int    @id
  posts Post[]
}
`

describe.each(kindsFor('prisma', 'postgres', 'mariadb', 'sqlite'))("Prisma's validator on %s", (kind) => {
  it('accepts composite-key on one-to-one relations, and an implicit many-to-many is refused', async () => {
    const database = await testDatabase(kind)
    const provider = { postgres: 'postgresql', mysql: 'mysql', sqlite: 'sqlite' }[database.dialect.name]
    const folder = testProject({
      '.env': `DATABASE_URL=${database.url}`,
      'prisma/schema.prisma': `datasource db {\n  provider = "${provider}"\n}\n${MODELS}`,
    })
    const key = (table: string, columns = 'id') => `constraint "${table}_pkey" primary key (${columns})`
    const refers = (table: string, column: string, target: string, onDelete: string) =>
      `constraint "${table}_${column}_fkey" foreign key ("${column}") references "${target}" (id) on delete ${onDelete} on update cascade`
    const tables = `${['User', 'Post', 'Tag'].map((name) => `create table "${name}" (id integer not null, ${key(name)});`).join('\n')}
      create table "Profile" (id integer not null, "userId" integer not null, ${key('Profile')}, ${refers('Profile', 'userId', 'User', 'restrict')});
      create unique index "Profile_userId_key" on "Profile" ("userId");
      create table "Badge" ("userId" integer not null, ${key('Badge', '"userId"')}, ${refers('Badge', 'userId', 'User', 'restrict')});
      create table "_PostToTag" ("A" integer not null, "B" integer not null, ${refers('_PostToTag', 'A', 'Post', 'cascade')},
        ${refers('_PostToTag', 'B', 'Tag', 'cascade')}${kind === 'postgres' ? `, ${key('_PostToTag_AB', '"A", "B"')}` : ''});
      ${kind === 'postgres' ? '' : 'create unique index "_PostToTag_AB_unique" on "_PostToTag" ("A", "B");'}
      create index "_PostToTag_B_index" on "_PostToTag" ("B");
      insert into "User" values (1); insert into "Profile" values (5, 1); insert into "Badge" values (1);`
    const project = await projectAt(
      folder,
      database,
      kind === 'mariadb' ? tables.replaceAll('"', '`') : tables,
    )

    for (const command of ['generate', 'apply --yes'])
      await expectRefused(
        folder,
        `${command} composite-key Post --columns app,id --fill app=0`,
        /implicit many-to-many/,
      )
    const { manual } = await json(folder, 'generate composite-key User --columns app,id --fill app=0')
    await project.migrate()

    expect([manual, (await project.drift?.()) ?? []]).toEqual([[], []])
    expect(read(folder, 'prisma/schema.prisma').match(/@@unique\(\[app, userId\]\)/g)).toHaveLength(2)
  })
})

const PARCELS = 'create table parcels (id integer primary key, legacy text not null, port text)'
const KEY_MAP = 'generate key-map parcels --external legacy --to tsid'

describe.each(kindsFor('prisma', 'sqlite'))('Prisma on %s', (kind) => {
  it('has nothing written that it does not accept', async () => {
    const { url } = await testDatabase(kind, PARCELS)
    const folder = testProject({
      '.env': `DATABASE_URL=${url}`,
      'schema.prisma': `datasource db {\n  provider = "sqlite"\n}
model parcels {\n  id Int @id\n  legacy String\n  port String?\n  @@index([legacy, port])\n}\n`,
    })
    await expectRefused(folder, KEY_MAP, /prisma validate does not accept.*P1012.*legacy/s)
  })
})

describe.each(kindsFor('typeorm', 'sqlite'))('TypeORM on %s', (kind) => {
  it('has nothing written that it does not accept', async () => {
    const { url } = await testDatabase(kind, PARCELS)
    const entity = `import { Column, Entity, Index, PrimaryColumn } from 'typeorm'
@Entity('parcels') @Index(['legacy', 'port'])
export class Parcel {
  @PrimaryColumn('integer') id!: number
  @Column('text') legacy!: string
  @Column('text', { nullable: true }) port!: string
}`
    const folder = testProject({ '.env': `DATABASE_URL=${url}`, 'parcel.ts': entity }, ['typeorm'])
    await expectRefused(folder, KEY_MAP, /TypeORM does not accept.*missing in the entity.*legacy/s)
  })
})

describe.each(kindsFor('drizzle', 'sqlite'))('Drizzle on %s', (kind) => {
  it('has nothing written that drizzle-kit cannot load', async () => {
    const { url } = await testDatabase(kind, PARCELS)
    const folder = testProject({
      '.env': `DATABASE_URL=${url}`,
      'drizzle.config.ts': "export default { dialect: 'sqlite', schema: './schema.ts', out: './drizzle' }",
      'schema.ts': `import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core'
export const parcels = sqliteTable('parcels', { id: integer().primaryKey(), legacy: text().notNull(), port: text() })
export const searched = parcels.legacy.name`,
    })
    await expectRefused(folder, KEY_MAP, /drizzle-kit wrote no migration/)
  })
})
