import type { Column, Table } from '@keywright/migrate/internal'
import type { Database } from '../../harness/index.ts'
import { generated, withUrl } from '../../harness/orms/prisma-generate.ts'
import { newProject, writeFiles } from '../run.ts'
import { adapterFor, engineFor, lastDown, schemaFiles } from './prisma-engine.ts'
import { type CreateProject, camel, type OrmProject, pascal, typeOf } from './project.ts'

function field(table: Table, column: Column, dialect: string) {
  const { kind, size } = typeOf(column)
  const scalar = { int: 'Int', varchar: 'String', time: 'DateTime', decimal: 'Decimal' }[kind]
  const time = dialect === 'mysql' ? '@db.DateTime(0)' : '@db.Timestamp(6)'
  const native =
    dialect === 'sqlite'
      ? ''
      : { int: '', varchar: `@db.VarChar(${size})`, time, decimal: `@db.Decimal(${size})` }[kind]
  const isKey = table.primaryKey!.columns.join() === column.name
  const id = `${isKey ? '@id' : ''}${column.generator ? ' @default(autoincrement())' : ''}`
  return `${camel(column.name)} ${scalar}${column.nullable ? '?' : ''} ${id} @map("${column.name}") ${native}`
}

function model(table: Table, tables: readonly Table[], dialect: string) {
  const list = (columns: readonly string[]) => `[${columns.map(camel).join(', ')}]`
  const action = (name: string) => pascal(name.replace(' ', '_'))
  const relations = table.foreignKeys.map(({ name, target, columns, targetColumns, onDelete, onUpdate }) => {
    const optional = table.columns.find((column) => column.name === columns[0])!.nullable ? '?' : ''
    const map = dialect === 'mysql' ? `, map: "${name}"` : ''
    return `to${pascal(target.name)} ${pascal(target.name)}${optional} @relation("${table.name}_${target.name}", fields: ${list(columns)}, references: ${list(targetColumns)}, onDelete: ${action(onDelete)}, onUpdate: ${action(onUpdate)}${map})`
  })
  const children = tables.filter(({ foreignKeys }) =>
    foreignKeys.some(({ target }) => target.name === table.name),
  )
  const lines = [
    ...table.columns.map((column) => field(table, column, dialect)),
    ...relations,
    ...children.map(({ name }) => `all${pascal(name)} ${pascal(name)}[] @relation("${name}_${table.name}")`),
    ...(table.primaryKey!.columns.length > 1 ? [`@@id(${list(table.primaryKey!.columns)})`] : []),
    ...table.indexes.map(({ name, columns }) => `@@index(${list(columns)}, map: "${name}")`),
    `@@map("${table.name}")`,
  ]
  return `model ${pascal(table.name)} {\n  ${lines.join('\n  ')}\n}\n`
}

export const createProject: CreateProject = async (database, tables) => {
  const dialect = database.dialect.name
  const datasource = `datasource db {\n  provider = "${dialect === 'postgres' ? 'postgresql' : dialect}"\n}\n`
  const folder = newProject({
    '.env': `DATABASE_URL=${database.url}\n`,
    'prisma.config.ts': `export default { schema: 'prisma', datasource: { url: '${database.url}' } }\n`,
    'prisma/schema.prisma': [
      withUrl(datasource),
      ...tables.map((table) => model(table, tables, dialect)),
    ].join('\n'),
  })
  return projectAt(folder, database)
}

/** A project with its schema in the folder `prisma`. Its first migration makes the tables, if they are not there. */
export async function projectAt(
  folder: string,
  database: Database,
  tables = 'select 1;',
): Promise<OrmProject> {
  const dialect = database.dialect.name
  writeFiles(folder, { 'prisma/migrations/0_baseline/migration.sql': tables })
  // An empty record of migrations, as `prisma migrate resolve` leaves one, marks the database as Prisma's.
  const time = { postgres: 'timestamptz', mysql: 'datetime(3)', sqlite: 'datetime' }[dialect]
  await database.exec(`create table _prisma_migrations (id varchar(36) primary key, checksum varchar(64) not null,
    finished_at ${time}, migration_name varchar(255) not null, logs text, rolled_back_at ${time},
    started_at ${time} not null default current_timestamp${dialect === 'mysql' ? '(3)' : ''}, applied_steps_count integer not null default 0)`)
  const engine = engineFor(folder, database)
  await engine.migrate()
  return {
    folder,
    ...engine,
    undo: () => database.exec(lastDown(folder)),
    async use(work) {
      const { PrismaClient, keywright } = await generated(
        schemaFiles(folder)
          .map(({ content }) => content)
          .join('\n'),
      )
      const keys = keywright(adapterFor(database))
      const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)
      const kw = keys.bind(prisma)
      await work({
        insert: (model, data) => prisma[camel(model)].create({ data }),
        find: (model, where) => prisma[camel(model)].findFirstOrThrow({ where }),
        update: (model, where, data) => prisma[camel(model)].updateMany({ where, data }),
        keyMap: (model) => kw.keyMap(model, model),
      }).finally(() => kw.close().then(() => prisma.$disconnect()))
    },
  }
}
