import { basename, dirname, join } from 'node:path'
import { type Plan, renderScript } from '@keywright/migrate/internal'
import type { OwnTable, TableName } from '@keywright/sql/internal'
import { relativeImport } from '../../source/imports.js'
import type { SourceFile } from '../../source/source-file.js'
import { importTidier, sourcesMatching } from '../../source/sources.js'
import { findNamed, findTable } from '../names.js'
import { CannotEdit, type NewMigration, type Orm, type OrmContext, type PastMigration } from '../orm.js'
import { readLedger } from '../pending.js'
import { ownTablesFile } from './builders.js'
import { type DrizzleConfig, readConfig } from './config.js'
import { guardFolder, kitGenerate, latestSnapshot, migrationsIn } from './kit.js'
import { assertSnapshotMatches } from './snapshots.js'
import { DrizzleTableEditor, type TableContext } from './table-editor.js'
import { type DrizzleRelation, type DrizzleTable, relationsOf, tablesOf } from './tables.js'

export function drizzle(context: OrmContext): Orm {
  const { project, draft, catalog } = context
  const config = readConfig(context)
  const relationFiles = sourcesMatching(project, draft, /\b(defineR|r)elations\(/)
  const tables = (): DrizzleTable[] => config.files.flatMap(tablesOf)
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
    naming: { uniqueAs: 'index' },
    relations,
    schema: {
      table(name): DrizzleTableEditor {
        const editor = new DrizzleTableEditor(editing, name)
        const drop = editor.dropColumn.bind(editor)
        editing.tableOf(name)
        return Object.assign(editor, { dropColumn: (column: string) => void drops.push(() => drop(column)) })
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
  if (tables.length === 0) return
  const entry = config.entries[0] as SourceFile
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

/** drizzle-kit writes the journal and the snapshot from the edited schema, and its SQL is then replaced. */
async function writeMigration(
  { project, draft }: OrmContext,
  { folder }: DrizzleConfig,
  migration: NewMigration,
  beforeDrops: ReadonlyMap<string, string>,
): Promise<string[]> {
  const { name, plan, marker, manual } = migration
  const snapshot = latestSnapshot(folder)
  const final = [...beforeDrops.keys()].map((path) => [path, draft.read(path) ?? ''] as const)
  guardFolder(draft, folder)
  // Given a new column and a dropped one at once, drizzle-kit would ask whether that is a rename.
  for (const [path, text] of beforeDrops) draft.write(path, text)
  draft.save()
  const up =
    (await kitGenerate(project, folder, ['--name', name])) ??
    ((await kitGenerate(project, folder, ['--name', name, '--custom'])) as string)
  for (const [path, text] of final) draft.write(path, text)
  draft.save()
  const second =
    final.length > 0 ? await kitGenerate(project, folder, ['--name', `${name}_snapshot`]) : undefined
  assertSnapshotMatches(snapshot, latestSnapshot(folder), plan, manual)
  const down =
    basename(up) === 'migration.sql' ? join(dirname(up), 'down.sql') : up.replace(/\.sql$/, '.down.sql')
  draft.write(up, `-- ${marker}\n${script(plan)}`)
  draft.write(down, renderScript(plan, { transaction: 'own', direction: 'down' }))
  if (second)
    draft.write(
      second,
      '-- The migration before this one dropped the columns. This one brings the snapshot up to date.\nselect 1;\n',
    )
  draft.save()
  return [up, down, ...(second ? [second] : [])]
}

function script(plan: Plan): string {
  return renderScript(plan, { transaction: 'inherited', separator: '--> statement-breakpoint' })
}
