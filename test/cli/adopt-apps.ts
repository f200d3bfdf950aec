// Small applications whose keys the ORM, the application or the database makes, as they were before Keywright.
import type { DialectName } from '@keywright/sql/internal'
import type { Database, OrmName } from '../harness/index.ts'
import { withUrl } from '../harness/orms/prisma-generate.ts'
import * as drizzle from './projects/drizzle.ts'
import * as prisma from './projects/prisma.ts'
import type { OrmProject } from './projects/project.ts'
import * as typeorm from './projects/typeorm.ts'
import { testProject } from './run.ts'

/**
 * Each has the tables `task` (text ids of the ORM's or application's), `note` (with `taskId`, which refers to it),
 * `tag` (text ids without a default), `device` (UUIDs, from the database on PostgreSQL) and `team` (counted).
 */
export interface AdoptingApp extends OrmProject {
  readonly schemaFile: string
}

async function drizzleApp(database: Database): Promise<AdoptingApp> {
  const dialect = database.dialect.name
  const { family, kit, text, uuid, counted } = {
    postgres: {
      family: 'pg',
      kit: 'postgresql',
      text: 'varchar',
      uuid: "c.uuid('id').defaultRandom()",
      counted: "c.serial('id').primaryKey()",
    },
    mysql: {
      family: 'mysql',
      kit: 'mysql',
      text: 'varchar',
      uuid: "c.char('id', { length: 36 }).$default(() => crypto.randomUUID())",
      counted: "c.int('id').autoincrement().primaryKey()",
    },
    sqlite: {
      family: 'sqlite',
      kit: 'sqlite',
      text: 'text',
      uuid: "c.text('id').$default(() => crypto.randomUUID())",
      counted: "c.integer('id').primaryKey({ autoIncrement: true })",
    },
  }[dialect]
  const column = (name: string, length: number) => `c.${text}('${name}', { length: ${length} })`
  const title = `title: ${column('title', 20)}`
  const folder = testProject({
    '.env': `DATABASE_URL=${database.url}\n`,
    'drizzle.config.ts': `export default { dialect: '${kit}', schema: './src/schema.ts', out: './drizzle' }\n`,
    'src/schema.ts': `import * as c from 'drizzle-orm/${family}-core'
import { nanoid } from 'nanoid'

export const task = c.${family}Table('task', { id: ${column('id', 30)}.primaryKey().$defaultFn(() => nanoid()), ${title} })
export const note = c.${family}Table('note', { id: ${counted}, taskId: ${column('taskId', 30)}.references(() => task.id), ${title} })
export const tag = c.${family}Table('tag', { id: ${column('id', 40)}.primaryKey(), ${title} })
export const device = c.${family}Table('device', { id: ${uuid}.primaryKey(), ${title} })
export const team = c.${family}Table('team', { id: ${counted}, ${title} })
`,
  })
  await drizzle.drizzleKit(folder, 'generate', '--name', 'first')
  const project = drizzle.projectAt(folder, database)
  await project.migrate()
  return { ...project, schemaFile: 'src/schema.ts' }
}

async function typeormApp(database: Database): Promise<AdoptingApp> {
  const title = "@Column('varchar', { length: 20, nullable: true }) title!: string"
  const folder = testProject(
    {
      '.env': `DATABASE_URL=${database.url}\n`,
      'src/migrations/.gitkeep': '',
      'src/data-source.ts': `import { DataSource } from 'typeorm'\nexport default new DataSource({ migrations: ['dist/migrations/*.js'] })\n`,
      'src/entities.ts': `import { nanoid } from 'nanoid'
import { BeforeInsert, Column, Entity, JoinColumn, ManyToOne, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm'

@Entity('task')
export class Task {
  @PrimaryColumn('varchar', { length: 30 }) id!: string
  ${title}

  @BeforeInsert()
  makeId() {
    if (!this.id) this.id = nanoid()
  }
}
@Entity('note')
export class Note {
  @PrimaryGeneratedColumn() id!: number
  @Column('varchar', { length: 30, nullable: true }) taskId!: string
  @ManyToOne(() => Task) @JoinColumn({ name: 'taskId' }) task?: object
  @Column('varchar', { nullable: true }) deviceId!: string
  @ManyToOne(() => Device) @JoinColumn({ name: 'deviceId' }) device?: object
  ${title}
}
@Entity('tag')
export class Tag {
  @PrimaryColumn('varchar', { length: 40 }) id: string = nanoid()
  ${title}
}
@Entity('device')
export class Device {
  @PrimaryGeneratedColumn('uuid') id!: string
  ${title}
}
@Entity('team')
export class Team {
  @PrimaryGeneratedColumn() id!: number
  ${title}
}
`,
    },
    ['typeorm'],
  )
  return { ...(await typeorm.projectAt(folder, database)), schemaFile: 'src/entities.ts' }
}

function prismaTables(dialect: DialectName, quote: (name: string) => string): string {
  const text = dialect === 'mysql' ? 'varchar(191)' : 'text'
  const counted = { postgres: 'serial', mysql: 'int auto_increment', sqlite: 'integer' }[dialect]
  const key = `not null primary key${dialect === 'sqlite' ? ' autoincrement' : ''}`
  const uuid = dialect === 'postgres' ? 'uuid default gen_random_uuid()' : text
  return `create table task (id ${text} not null primary key, title ${text});
create table note (id ${counted} ${key}, ${quote('taskId')} ${text}, title ${text},
  constraint ${quote('note_taskId_fkey')} foreign key (${quote('taskId')}) references task (id) on delete set null on update cascade);
create table tag (id ${text} not null primary key, title ${text});
create table device (id ${uuid} not null primary key, title ${text});
create table team (id ${counted} ${key}, title ${text});`
}

async function prismaApp(database: Database): Promise<AdoptingApp> {
  const { name: dialect, quote } = database.dialect
  const uuid =
    dialect === 'postgres' ? '@default(dbgenerated("gen_random_uuid()")) @db.Uuid' : '@default(uuid(7))'
  const model = (name: string, ...fields: string[]) =>
    `model ${name} {\n  ${[...fields, 'title String?', `@@map("${name.toLowerCase()}")`].join('\n  ')}\n}\n`
  const folder = testProject({
    '.env': `DATABASE_URL=${database.url}\n`,
    'prisma.config.ts': `export default { schema: 'prisma', datasource: { url: '${database.url}' } }\n`,
    'prisma/schema.prisma': [
      withUrl(`datasource db {\n  provider = "${dialect === 'postgres' ? 'postgresql' : dialect}"\n}\n`),
      model('Task', 'id String @id @default(cuid())', 'notes Note[]'),
      model(
        'Note',
        'id Int @id @default(autoincrement())',
        'taskId String?',
        'task Task? @relation(fields: [taskId], references: [id])',
      ),
      model('Tag', 'id String @id'),
      model('Device', `id String @id ${uuid}`),
      model('Team', 'id Int @id @default(autoincrement())'),
    ].join('\n'),
  })
  const project = await prisma.projectAt(folder, database, prismaTables(dialect, quote))
  return { ...project, schemaFile: 'prisma/schema.prisma' }
}

export const adoptingApps: Record<OrmName, (database: Database) => Promise<AdoptingApp>> = {
  drizzle: drizzleApp,
  typeorm: typeormApp,
  prisma: prismaApp,
}
