import { basename, dirname, join } from 'node:path'
import type { TableName } from '@keywright/sql/internal'
import { importTidier, sourcesMatching } from '../../source/sources.js'
import { readMigratorRecord } from '../history.js'
import { findNamed, findTable } from '../names.js'
import { CannotEdit, type Orm, type OrmContext, type PastMigration } from '../orm.js'
import { readConfig } from './config.js'
import { declarationsOf } from './declarations.js'
import { renamedAsDrizzle } from './default-names.js'
import { latestSnapshot, migrationsIn } from './kit.js'
import { declareOwnTables } from './own-tables.js'
import { DrizzleTableEditor, type TableContext } from './table-editor.js'
import { type DrizzleRelation, type DrizzleTable, foreignKeysOf, relationsOf, tableReader } from './tables.js'
import { writeMigration } from './write-migration.js'

export function drizzle(context: OrmContext): Orm {
  const { project, draft, catalog } = context
  const config = readConfig(context)
  const relationFiles = sourcesMatching(project, draft, /\b(defineR|r)elations\(/)
  const tables = tableReader(context, config.files)
  const relations = (): DrizzleRelation[] => relationFiles.flatMap((file) => relationsOf(file, tables()))
  const drops: (() => void)[] = []
  const editing: TableContext = {
    dialect: catalog.dialect,
    drops,
    tableOf(name: TableName): DrizzleTable {
      const table = findTable(catalog, tables(), name)
      if (!table) throw new CannotEdit('the declaration of the table is not found')
      return table
    },
    relationOf: ({ table, target, columns }) =>
      relations().find(
        (relation) =>
          findTable(catalog, [relation.table], table) &&
          findTable(catalog, [relation.target], target) &&
          columns.every((name) => findNamed(relation.columns, String, name)),
      ),
  }
  const tidy = importTidier(config.files)
  let beforeDrops = new Map<string, string>()
  return {
    migrateCommand: 'npx drizzle-kit migrate',
    naming: { uniqueAs: 'index', renamed: renamedAsDrizzle },
    relations: () => [...relations(), ...foreignKeysOf(tables())],
    models: () => tables().map((table) => ({ ...table, model: table.variable, fields: table.columns })),
    declarations: (strategies) => declarationsOf(tables(), strategies),
    review: () =>
      latestSnapshot(config.folder) || tables().length === 0
        ? []
        : [
            'The project had no migrations, so an empty one named baseline records the schema as it is. Do not use "drizzle-kit push" for this change: it would not keep the rows.',
          ],
    schema: {
      table: (name) => new DrizzleTableEditor(editing, name),
      isJoinTable: () => false,
      declareOwnTables(own): void {
        if (own.some((table) => !findTable(catalog, tables(), table))) declareOwnTables(context, config, own)
      },
      finish(): void {
        if (drops.length > 0) beforeDrops = new Map(config.files.map(({ path, text }) => [path, text]))
        for (const drop of drops) drop()
        tidy()
      },
    },
    async history(database): Promise<PastMigration[]> {
      // The migrator runs whatever is newer than its last record, so the first ones are those that ran.
      const done = await readMigratorRecord(database, catalog, config.ledger, 'created_at')
      const journal = JSON.parse(draft.read(join(config.folder, 'meta/_journal.json')) ?? '{}') as {
        entries?: { tag: string; when: number }[]
      }
      return migrationsIn(config.folder).map((path, at) => {
        const name = basename(path) === 'migration.sql' ? basename(dirname(path)) : basename(path, '.sql')
        const when = journal.entries?.find(({ tag }) => tag === name)?.when
        return {
          name,
          text: draft.read(path) ?? '',
          applied:
            done && (when === undefined ? at < done.length : done.some((time) => Number(time) >= when)),
        }
      })
    },
    writeMigration: (migration) => writeMigration(context, config, migration, beforeDrops),
  }
}
