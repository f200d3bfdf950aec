import { describe, expect, it } from 'vitest'
import type { Database } from '../harness/index.ts'
import * as drizzle from './projects/drizzle.ts'
import * as prisma from './projects/prisma.ts'
import type { OrmProject } from './projects/project.ts'
import * as typeorm from './projects/typeorm.ts'
import { inProcess, kindsFor, read, testDatabase, testProject } from './run.ts'

const TABLES = `create table users (id serial primary key);
  create table notes (id serial primary key, reader_ids integer[] not null default '{}', author varchar(8) not null,
    owner_type text not null, owner_id integer not null)`
const ROWS = `insert into users values (1), (2);
  insert into notes values (1, '{2,1}', '1', 'App,User', 2), (2, '{}', '2', 'Page', 2)`
const ALSO = ['--also', 'notes.reader_ids,notes.author,notes.owner_id where owner_type=App,User']

const PROJECTS = {
  async drizzle(database: Database) {
    const folder = testProject({
      '.env': `DATABASE_URL=${database.url}`,
      'drizzle.config.ts': "export default { dialect: 'postgresql', schema: './src/schema.ts' }",
      'src/schema.ts': `import { sql } from 'drizzle-orm'
import { integer, pgTable, serial, text, varchar } from 'drizzle-orm/pg-core'
export const users = pgTable('users', { id: serial('id').primaryKey() })
export const notes = pgTable('notes', {
  id: serial('id').primaryKey(),
  reader_ids: integer('reader_ids').array().notNull().default(sql\`'{}'::integer[]\`),
  author: varchar('author', { length: 8 }).notNull(),
  owner_type: text('owner_type').notNull(),
  owner_id: integer('owner_id').notNull(),
})
`,
    })
    await drizzle.drizzleKit(folder, 'generate', '--name', 'baseline')
    const project = drizzle.projectAt(folder, database)
    await project.migrate()
    return project
  },
  typeorm: (database: Database) =>
    typeorm.projectAt(
      testProject(
        {
          '.env': `DATABASE_URL=${database.url}`,
          'src/migrations/.gitkeep': '',
          'src/data-source.ts': `import { DataSource } from 'typeorm'\nexport default new DataSource({ migrations: ['dist/migrations/*.js'] })\n`,
          'src/entities.ts': `import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm'
@Entity('users')
export class Users {
  @PrimaryGeneratedColumn() id!: number
}
@Entity('notes')
export class Notes {
  @PrimaryGeneratedColumn() id!: number
  @Column('int', { array: true, default: '{}' }) reader_ids!: number[]
  @Column('varchar', { length: 8 }) author!: string
  @Column('text') owner_type!: string
  @Column('int') owner_id!: number
}
`,
        },
        ['typeorm'],
      ),
      database,
    ),
  prisma: (database: Database) =>
    prisma.projectAt(
      testProject({
        '.env': `DATABASE_URL=${database.url}`,
        'prisma.config.ts': `export default { schema: 'prisma', datasource: { url: '${database.url}' } }\n`,
        'prisma/schema.prisma': `datasource db {
  provider = "postgresql"
}
model Users {
  id Int @id @default(autoincrement())
  @@map("users")
}
model Notes {
  id         Int    @id @default(autoincrement())
  reader_ids Int[]  @default([])
  author     String @db.VarChar(8)
  owner_type String
  owner_id   Int
  @@map("notes")
}
`,
      }),
      database,
      `${TABLES.replace("not null default '{}'", 'default array[]::integer[]')};`,
    ),
} satisfies Record<string, (database: Database) => Promise<OrmProject>>

const EDITED = {
  drizzle: [
    'src/schema.ts',
    "bigint('reader_ids', { mode: 'bigint' }).array().notNull().default(sql`'{}'::bigint[]`)",
  ],
  typeorm: [
    'src/entities.ts',
    "@Column({ array: true, default: '{}', type: 'bigint' }) reader_ids!: string[]",
  ],
  prisma: ['prisma/schema.prisma', 'reader_ids BigInt[] @default([])'],
} as const

for (const orm of ['drizzle', 'typeorm', 'prisma'] as const) {
  describe.each(kindsFor(orm, 'postgres'))(`references without a constraint, with ${orm} on %s`, (kind) => {
    it('follow in the schema without drift, and the application reads their keys exactly', async () => {
      const database = await testDatabase(kind)
      const project = await PROJECTS[orm](database)
      await database.exec(ROWS)

      const generated = await inProcess(project.folder, [
        'generate',
        'rekey',
        'users',
        '--to',
        'tsid',
        ...ALSO,
      ])
      expect(generated).toMatchObject({ status: 0, stdout: expect.not.stringContaining('by hand') })
      await project.migrate()

      expect(read(project.folder, EDITED[orm][0])).toContain(EDITED[orm][1])
      expect((await project.drift?.()) ?? []).toEqual([])
      const [first, second] = (await database.query('select id::text from users order by id')).map(
        ({ id }) => id,
      )
      await project.use(async (app) => {
        const { reader_ids, author, owner_id } = await app.find('Notes', { id: 1 })
        expect([...reader_ids, author, owner_id].map(String)).toEqual([second, first, first, second])
        expect(String((await app.find('Notes', { id: 2 })).owner_id)).toBe('2')
      })
    })
  })
}

describe.each(kindsFor('drizzle', 'postgres'))('"Verified" on %s', (kind) => {
  it.each([[[]], [['--online']], [['--online', '--suffix', '_new']]])(
    'lists the links of each column and what was left, with %j',
    async (online) => {
      const database = await testDatabase(kind, `${TABLES}; ${ROWS}; create table audit (user_id integer)`)
      const folder = testProject({ '.env': `DATABASE_URL=${database.url}` })
      const run = async (...args: string[]) => (await inProcess(folder, args)).stdout
      const applied = await run(
        'apply',
        'rekey',
        'users',
        '--to',
        'tsid',
        ...ALSO,
        '--leave',
        'audit.user_id',
        '--yes',
        ...online,
      )
      const end = online[2] ?? ''

      for (const output of [
        online.length > 0 ? await run('finish', '--yes') : applied,
        await run('verify'),
      ]) {
        expect(output).toContain(`
  notes.reader_ids${end} to users: 2 links before, 2 after
  notes.author${end} to users: 2 links before, 2 after
  notes.owner_id${end} where owner_type=App,User to users: 1 link before, 1 after
  Left as they were, and not checked: audit.user_id`)
      }
      await database.exec(`update notes set author${end} = '1'`)
      const { ok, checks, left } = JSON.parse(await run('verify', '--json'))
      expect({ ok, left }).toEqual({ ok: false, left: [{ table: 'audit', column: 'user_id' }] })
      expect(checks).toContainEqual(
        expect.objectContaining({
          table: 'notes',
          columns: [`author${end}`],
          target: 'users',
          before: 2,
          after: 0,
          ok: false,
        }),
      )
    },
  )
})
