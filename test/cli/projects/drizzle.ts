import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Column, Table } from '@keywright/migrate/internal'
import { and, eq } from 'drizzle-orm'
import { keywright } from 'keywright/drizzle'
import { type Database, root } from '../../harness/index.ts'
import { newProject, node } from '../run.ts'
import { type CreateProject, camel, load, type OrmProject, typeOf } from './project.ts'

export const WORDS = {
  postgres: {
    family: 'pg',
    kit: 'postgresql',
    driver: 'node-postgres',
    int: 'integer',
    varchar: 'varchar',
    time: 'timestamp',
    decimal: 'numeric',
  },
  mysql: {
    family: 'mysql',
    kit: 'mysql',
    driver: 'mysql2',
    int: 'int',
    varchar: 'varchar',
    time: 'datetime',
    decimal: 'decimal',
  },
  sqlite: {
    family: 'sqlite',
    kit: 'sqlite',
    driver: 'better-sqlite3',
    int: 'integer',
    varchar: 'text',
    time: 'text',
    decimal: 'numeric',
  },
}

export const drizzleKit = (folder: string, ...args: string[]) =>
  node(folder, [join(root, 'node_modules/.bin/drizzle-kit'), ...args])

function column(table: Table, column: Column, dialect: keyof typeof WORDS) {
  const { kind, size } = typeOf(column)
  const options = { varchar: `, { length: ${size} }`, time: `, { mode: 'string' }`, int: '', decimal: '' }[
    kind
  ]
  const builder = `${WORDS[dialect][kind]}('${column.name}'${options})`
  const key = table.foreignKeys.find(({ columns }) => columns[0] === column.name)
  const reference =
    key &&
    `.references((): any => ${camel(key.target.name)}.${camel(key.targetColumns[0]!)}, { onDelete: '${key.onDelete}' })`
  const isKey = table.primaryKey!.columns.join() === column.name
  const generated = {
    postgres: `serial('${column.name}')${isKey ? '.primaryKey()' : ''}`,
    mysql: `${builder}.autoincrement().primaryKey()`,
    sqlite: `${builder}.primaryKey({ autoIncrement: true })`,
  }[dialect]
  const given = builder + (column.nullable ? '' : '.notNull()') + (isKey ? '.primaryKey()' : '')
  return `  ${camel(column.name)}: ${column.generator ? generated : given}${reference ?? ''},\n`
}

function schemaOf(tables: readonly Table[], dialect: keyof typeof WORDS) {
  const { family, int, varchar, time, decimal } = WORDS[dialect]
  const names = new Set([
    `${family}Table`,
    'primaryKey',
    int,
    varchar,
    time,
    decimal,
    dialect === 'postgres' ? 'serial' : int,
  ])
  const declarations = tables.map((table) => {
    const key = table.primaryKey!.columns
    const extras =
      key.length > 1 ? `, (t) => [primaryKey({ columns: [${key.map((name) => `t.${camel(name)}`)}] })]` : ''
    const columns = table.columns.map((entry) => column(table, entry, dialect)).join('')
    return `export const ${camel(table.name)} = ${family}Table('${table.name}', {\n${columns}}${extras})\n`
  })
  return [`import { ${[...names].join(', ')} } from 'drizzle-orm/${family}-core'\n`, ...declarations].join(
    '\n',
  )
}

async function withDrizzle(database: Database, work: (db: any, driver: string) => Promise<void>) {
  const { driver } = WORDS[database.dialect.name]
  const { drizzle } = await import(/* @vite-ignore */ `drizzle-orm/${driver}`)
  const db = drizzle(database.file ?? database.url)
  await work(db, driver).finally(() => (database.file ? db.$client.close() : db.$client.end()))
}

export const createProject: CreateProject = async (database, tables) => {
  const folder = newProject({
    '.env': `DATABASE_URL=${database.url}\n`,
    'src/schema.ts': schemaOf(tables, database.dialect.name),
    'drizzle.config.ts': `export default { dialect: '${WORDS[database.dialect.name].kit}', schema: './src/schema.ts', out: './drizzle' }\n`,
  })
  await drizzleKit(folder, 'generate', '--name', 'baseline')
  const written = readdirSync(join(folder, 'drizzle'), { recursive: true, encoding: 'utf8' })
  writeFileSync(join(folder, 'drizzle', written.find((name) => name.endsWith('.sql'))!), 'select 1;\n')
  const project = projectAt(folder, database)
  await project.migrate()
  return project
}

/** A project whose `src/schema.ts` exports every table. */
export function projectAt(folder: string, database: Database): OrmProject {
  const migrate = () =>
    withDrizzle(database, async (db, driver) => {
      const migrator = await import(/* @vite-ignore */ `drizzle-orm/${driver}/migrator`)
      await migrator.migrate(db, { migrationsFolder: join(folder, 'drizzle') })
    })
  return {
    folder,
    migrate,
    undo() {
      // The first release wrote the way back among the migrations.
      const home = ['drizzle-down', 'drizzle'].map((name) => join(folder, name)).find(existsSync)!
      const last = readdirSync(home)
        .sort()
        .findLast((name) => name.endsWith('down.sql'))!
      return database.exec(readFileSync(join(home, last), 'utf8'))
    },
    async drift() {
      const { stdout, stderr } = await drizzleKit(folder, 'generate')
      return stdout.includes('No schema changes') ? [] : [stdout + stderr]
    },
    use: (work) =>
      withDrizzle(database, async (db) => {
        const schema = { ...(await load(folder, `export * from './src/schema.ts'`)) }
        const kw = await keywright(db, { schema })
        const table = (model: string) => schema[camel(model)]
        const filter = (model: string, where: object) =>
          and(...Object.entries(where).map(([name, value]) => eq(table(model)[name], value)))
        await work({
          insert: async (model, row) => void (await db.insert(table(model)).values(row)),
          find: async (model, where) => (await db.select().from(table(model)).where(filter(model, where)))[0],
          update: async (model, where, changes) =>
            db.update(table(model)).set(changes).where(filter(model, where)),
          keyMap: (model) => kw.keyMap(model, table(model)),
        }).finally(() => kw.close())
      }),
  }
}
