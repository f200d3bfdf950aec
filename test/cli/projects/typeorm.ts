import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Column, Table } from '@keywright/migrate/internal'
import { keywright } from 'keywright/typeorm'
import { DataSource } from 'typeorm'
import { connectionOptions } from '../../harness/orms/typeorm.ts'
import { newProject } from '../run.ts'
import { type CreateProject, camel, load, type OrmProject, pascal, typeOf } from './project.ts'

function field(table: Table, column: Column, dialect: string) {
  const { kind, size } = typeOf(column)
  const [precision, scale] = size?.split(',') ?? []
  const type = {
    int: `'integer'`,
    varchar: `'varchar', length: ${size}`,
    time: dialect === 'postgres' ? `'timestamp'` : `'datetime'`,
    decimal: `'decimal', precision: ${precision}, scale: ${scale}`,
  }[kind]
  const primary = table.primaryKey!.columns.includes(column.name)
  const decorator = column.generator ? 'PrimaryGeneratedColumn' : primary ? 'PrimaryColumn' : 'Column'
  const options = `name: '${column.name}', type: ${type}${column.nullable ? ', nullable: true' : ''}`
  return `  @${decorator}({ ${options} })\n  ${camel(column.name)}!: ${kind === 'int' ? 'number' : 'string'}\n`
}

function entity(table: Table, dialect: string) {
  const relations = table.foreignKeys.map(
    ({ target, columns, onDelete }) =>
      `  @ManyToOne(() => ${pascal(target.name)}, { onDelete: '${onDelete.toUpperCase()}' })\n  @JoinColumn({ name: '${columns[0]}' })\n  to${pascal(target.name)}?: object\n`,
  )
  const fields = table.columns.map((column) => field(table, column, dialect))
  return `@Entity('${table.name}')\nexport class ${pascal(table.name)} {\n${[...fields, ...relations].join('\n')}}\n`
}

export const createProject: CreateProject = async (database, tables) => {
  const imports = `import { Column, Entity, JoinColumn, ManyToOne, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm'\n`
  const folder = newProject(
    {
      '.env': `DATABASE_URL=${database.url}\n`,
      'src/entities.ts': [imports, ...tables.map((table) => entity(table, database.dialect.name))].join('\n'),
      'src/migrations/.gitkeep': '',
      'src/data-source.ts': `import { DataSource } from 'typeorm'\nexport default new DataSource({ migrations: ['dist/migrations/*.js'] })\n`,
    },
    ['typeorm'],
  )
  return projectAt(folder, database)
}

/** A project whose `src/entities.ts` exports every entity. By default their tables are created anew. */
export async function projectAt(
  folder: string,
  database: Database,
  { createTables = true } = {},
): Promise<OrmProject> {
  const open = async <T>(work: (source: DataSource) => Promise<T>) => {
    const files = readdirSync(join(folder, 'src/migrations')).filter((name) => name.endsWith('.ts'))
    const exports = files.map((name) => `export * from './src/migrations/${name}'`)
    const { entities, ...migrations } = await load(
      folder,
      [`export * as entities from './src/entities.ts'`, ...exports].join('\n'),
    )
    const source = new DataSource({
      ...connectionOptions(database, 2),
      entities: { ...entities },
      migrations,
      // This one's function is built into PostgreSQL.
      uuidExtension: 'pgcrypto',
    } as any)
    await source.initialize()
    return work(source).finally(() => source.destroy())
  }
  // A TypeORM project has the constraint names that TypeORM gave it.
  if (createTables) await open((source) => source.synchronize(true))
  return {
    folder,
    migrate: () => open(async (source) => void (await source.runMigrations())),
    undo: () => open((source) => source.undoLastMigration()),
    drift: () =>
      open(async ({ driver }) =>
        (await driver.createSchemaBuilder().log()).upQueries.map(({ query }) => query),
      ),
    use: (work) =>
      open(async (source) => {
        const kw = await keywright(source)
        await work({
          insert: async (model, row) => void (await source.getRepository(model).save({ ...row })),
          find: (model, where) => source.getRepository(model).findOneByOrFail(where),
          update: (model, where, changes) => source.getRepository(model).update(where, changes),
          keyMap: (model) => kw.keyMap(model, model),
        }).finally(() => kw.close())
      }),
  }
}
