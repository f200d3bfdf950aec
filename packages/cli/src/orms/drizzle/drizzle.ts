import { basename, dirname, join } from 'node:path'
import type { OwnTable, TableName } from '@keywright/sql/internal'
import { relativeImport } from '../../source/imports.js'
import { append } from '../../source/lists.js'
import { importTidier, sourcesMatching } from '../../source/sources.js'
import { findNamed, findTable } from '../names.js'
import { CannotEdit, type ColumnRename, type Orm, type OrmContext, type PastMigration } from '../orm.js'
import { readLedger } from '../pending.js'
import { ownTablesFile } from './builders.js'
import { type DrizzleConfig, readConfig } from './config.js'
import { renamedAsDrizzle } from './default-names.js'
import { latestSnapshot, migrationsIn } from './kit.js'
import { DrizzleTableEditor, type TableContext } from './table-editor.js'
import {
  type DrizzleRelation,
  type DrizzleTable,
  foreignKeysOf,
  relationsOf,
  tableCreatorsIn,
  tablesOf,
} from './tables.js'
import { writeMigration } from './write-migration.js'

export function drizzle(context: OrmContext): Orm {
  const { project, draft, catalog } = context
  const config = readConfig(context)
  const relationFiles = sourcesMatching(project, draft, /\b(defineR|r)elations\(/)
  const creators = tableCreatorsIn(sourcesMatching(project, draft, /TableCreator\(/))
  const tables = (): DrizzleTable[] => config.files.flatMap((file) => tablesOf(file, creators))
  const relations = (): DrizzleRelation[] => relationFiles.flatMap((file) => relationsOf(file, tables()))
  const editing: TableContext = {
    dialect: catalog.dialect,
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
  const drops: (() => void)[] = []
  const tidy = importTidier(config.files)
  let beforeDrops = new Map<string, string>()
  return {
    migrateCommand: 'npx drizzle-kit migrate',
    naming: { uniqueAs: 'index', renamed: renamedAsDrizzle },
    relations: () => [...relations(), ...foreignKeysOf(tables())],
    models: () => tables().map((table) => ({ ...table, model: table.variable, fields: table.columns })),
    review: () =>
      latestSnapshot(config.folder) || tables().length === 0
        ? []
        : [
            'The project had no migrations, so an empty one named baseline records the schema as it is. Do not use "drizzle-kit push" for this change: it would not keep the rows.',
          ],
    schema: {
      table(name): DrizzleTableEditor {
        const editor = new DrizzleTableEditor(editing, name)
        const drop = editor.dropColumn.bind(editor)
        const rename = editor.renameColumn.bind(editor)
        editing.tableOf(name)
        return Object.assign(editor, {
          // The first of two snapshots holds both columns, or drizzle-kit would ask whether this is a rename.
          renameColumn(change: ColumnRename): void {
            const old = findNamed(editing.tableOf(name).columns, (each) => each.name, change.from)?.chain[0]
            const former = old && editing.tableOf(name).file.textOf(old)
            rename(change)
            if (!change.final) return
            const { file, list } = editing.tableOf(name)
            append(file, list, `keywrightFormer${drops.length}: ${former}`)
            drops.push(() => drop(change.from))
          },
          dropColumn: (column: string): void => {
            if (!findNamed(editing.tableOf(name).columns, (each) => each.name, column))
              throw new CannotEdit('it is not declared in the table itself')
            drops.push(() => drop(column))
          },
        })
      },
      isJoinTable: () => false,
      declareOwnTables: (own) =>
        declareOwnTables(
          context,
          config,
          own.filter((table) => !findTable(catalog, tables(), table)).length > 0 ? own : [],
        ),
      finish(): void {
        if (drops.length > 0) beforeDrops = new Map(config.files.map(({ path, text }) => [path, text]))
        for (const drop of drops) drop()
        tidy()
      },
    },
    async history(database): Promise<PastMigration[]> {
      // The migrator runs whatever is newer than its last record, so the first ones are those that ran.
      const done = await readLedger(database, catalog, config.ledger, 'created_at')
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

function declareOwnTables(
  { project, draft, catalog }: OrmContext,
  config: DrizzleConfig,
  tables: readonly OwnTable[],
): void {
  const [entry] = config.entries
  if (tables.length === 0 || !entry) return
  const path = join(dirname(entry.path), `keywright-tables.${entry.isTypeScript ? 'ts' : 'js'}`)
  const schema = catalog.dialect === 'postgres' && catalog.schema !== 'public' ? catalog.schema : undefined
  draft.write(path, ownTablesFile(tables, catalog.dialect, schema))
  if (config.covers(path) || config.files.some((file) => file.path === path)) return
  const end = entry.text.trimEnd().length
  entry.splice(
    end,
    end,
    `\n\nexport * from ${entry.quote(relativeImport(project, entry, path))}${entry.semicolon}`,
  )
}
