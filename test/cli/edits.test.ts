import { chmodSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { inProcess, json, kindsFor, read, testDatabase, testProject } from './run.ts'

const TABLES = `create table tenants (id integer primary key, name text not null, version integer not null default 0);
  create table tasks (id integer primary key, tenant_id integer not null references tenants);
  create table notes (id text primary key, tenant_id integer not null)`

/** The lines that a change adds to the schema. */
async function planner(files: Record<string, string>, dependencies: string[] = []) {
  const database = await testDatabase('postgres', TABLES)
  const folder = testProject({ '.env': `DATABASE_URL=${database.url}`, ...files }, dependencies)
  const added = async (change: string) => {
    const { edits, manual } = await json(folder, `plan ${change}`)
    expect(manual).toEqual([])
    const lines: string[] = edits.flatMap(
      ({ diff }: { diff: string }) => diff.match(/^\+(?!\+|import).*/gm) ?? [],
    )
    return lines.map((line) => line.slice(1).trim())
  }
  return { added, database, folder }
}

describe.each(kindsFor('drizzle', 'postgres'))('Drizzle edits on %s', () => {
  it('keep what Keywright declares already, also without drizzle.config.ts', async () => {
    const schema = `import { integer, pgTable } from 'drizzle-orm/pg-core'
import { hilo } from 'keywright'
import { key, version } from 'keywright/drizzle/pg'
export const tenants = pgTable('tenants', {
  version: version({ required: true }),
})
export const tasks = pgTable('tasks', {
  id: key(hilo({ as: 'number' }), { column: 'integer', brand: 'Task' }).primaryKey(),
  tenantId: integer('tenant_id').notNull(),
})
`
    const { added } = await planner({ 'db.ts': schema }, ['drizzle-orm'])
    expect(await added('add-version tenants')).toEqual([])
    expect(await added('widen tasks')).toEqual([
      "id: key(hilo({ as: 'number' }), { column: 'bigint', brand: 'Task' }).primaryKey(),",
    ])
    expect(await added('rekey tasks --to uuidv7')).toContain(
      "id: key('id', uuidv7(), { brand: 'Task' }).primaryKey(),",
    )
  })
})

describe.each(kindsFor('drizzle', 'postgres'))('an old key with an index of its own on %s', () => {
  it('is declared unique beside that index, in Drizzle and TypeORM', async () => {
    const { added, database } = await planner({
      'db.ts': `import { index, integer, pgTable, text } from 'drizzle-orm/pg-core'
export const notes = pgTable('notes', { id: text().primaryKey(), tenant_id: integer().notNull() }, (t) => [
  index('by_id').on(t.id),
])
`,
      'note.ts': `import { Column, Entity, Index, PrimaryColumn } from 'typeorm'
@Entity('notes')
export class Note {
  @Index('by_id') @PrimaryColumn('text') id!: string
  @Column('int') tenant_id!: number
}
`,
    })
    await database.exec('create index by_id on notes (id)')
    const change = 'composite-key notes --columns tenant_id --orm'
    expect((await added(`${change} drizzle`)).join()).toMatch(/uniqueIndex\('\w+'\).on\(t.id\)/)
    expect(await added(`${change} typeorm`)).toContain("@Index(['id'], { unique: true })")
  })
})

describe.each(kindsFor('typeorm', 'postgres'))('TypeORM edits on %s', () => {
  it('keep a strategy when its column is widened or leaves the primary key', async () => {
    const entities = `import { Column, Entity } from 'typeorm'
@Entity('tasks') export class Task {
  @Key(hilo({ as: 'number' }), { column: 'integer' }) id!: number
}
@Entity('notes') export class Note {
  @Key(ulid(), { column: 'text' }) id!: string
  @Column('int', { name: 'tenant_id' }) tenant!: number
}
`
    const { added } = await planner({ 'entities.ts': entities }, ['typeorm'])
    expect(await added('widen Task')).toEqual([
      "@Key(hilo({ as: 'number' }), { column: 'bigint' }) id!: number",
    ])
    expect(await added('composite-key Note --columns tenant')).toEqual(
      expect.arrayContaining([
        "@Key(ulid(), { column: 'text', primary: false, unique: false }) id!: string",
        "@Column('int', { name: 'tenant_id', primary: true }) tenant!: number",
      ]),
    )
  })
})

describe.each(kindsFor('typeorm', 'sqlite'))('rekey --all on %s', (kind) => {
  it("leaves migrators' records alone, whatever their table is called", async () => {
    const { url } = await testDatabase(
      kind,
      `create table history (id integer primary key, timestamp bigint, name text);
      create table schema_migrations (version text primary key);
      create table events (id integer primary key, timestamp datetime, name text)`,
    )
    expect(await json(testProject(), `plan rekey --all --to tsid --url ${url}`)).toMatchObject({
      title: 'rekey events to tsid',
      notes: expect.arrayContaining([expect.stringContaining('leaves history alone')]),
    })
  })
})

describe.each(kindsFor('prisma', 'postgres'))('Prisma edits on %s', () => {
  const schema = `\uFEFFdatasource db {
  provider = "postgresql"
}
model Tenant {
  id      Int @id
  name    String
  version Int @default(0)
  @@index([name], where: { version: { not: 0 } })
  @@map("tenants")
}
model Note {
  /// @key(typeid("note")) @brand("NoteId")
  id String @id @default(dbgenerated())
  @@map("notes")
}
`
  it('replace one annotation and keep the next', async () => {
    const { added } = await planner({ 'schema.prisma': schema })
    expect(await added('rekey Note --to ulid')).toContain('/// @key(ulid()) @brand("NoteId")')
  })

  it('replace an annotation behind its field, and leave that of the field above alone', async () => {
    const model = `model Note {
  id String @id @default(dbgenerated()) /// @key(ulid())
  @@map("notes")
}`
    const { added } = await planner({ 'schema.prisma': schema.replace(/model Note[^}]*}/, model) })
    expect(await added('rekey Note --to uuidv7')).toContain(
      'id String @id @default(dbgenerated()) @db.Uuid /// @key(uuidv7())',
    )
    expect((await added('add-key Note --column uid --to uuidv4')).slice(0, 2)).toEqual([
      '/// @key(uuidv4())',
      expect.stringMatching(/^uid String/),
    ])
  })

  it("remove a field with its comment among mixed line ends, keep the file's mode, and hide a password", async () => {
    const { folder } = await planner({
      'schema.prisma': `// Saved on Windows.\r
model Note {
  id       String @id
  /// From the old system.
  tenantId Int    @map("tenant_id")
  @@map("notes")
}
datasource db {
  provider = "postgresql"
  // url = "postgres://app:hunter2@db/app"
}`,
    })
    const path = join(folder, 'schema.prisma')
    chmodSync(path, 0o666)
    const command = 'generate key-map Note --external tenantId --id uid --to uuidv7 --order-by id --json'
    const { status, stdout } = await inProcess(folder, command)
    expect(status, stdout).toBe(0)
    expect(read(folder, 'schema.prisma')).toMatch(/model Note {\n {2}id +String.*\r?\n {2}\/\/\/ @key/)
    expect(statSync(path).mode & 0o777).toBe(0o666)
    expect(stdout).toContain('app:***@db')
  })

  it('give an existing version the default 1, in the database too', async () => {
    const { added, database, folder } = await planner({ 'schema.prisma': schema })
    expect(await added('add-version Tenant --take-over')).toEqual(['/// @version', 'version Int @default(1)'])
    await database.exec("insert into tenants (id, name) values (1, 'old')")
    await json(folder, 'apply add-version Tenant --take-over --no-trigger --yes')
    await database.exec("insert into tenants (id, name) values (2, 'new')")
    expect(await database.query('select version from tenants order by id')).toEqual([
      { version: 0 },
      { version: 1 },
    ])
  })
})
