import { type Catalog, renderScript } from '@keywright/migrate/internal'
import { type Connection, dialects, quoteTable, raw, sql, type TableName } from '@keywright/sql/internal'
import type { ProjectDraft } from '../project/draft.js'
import { findTable } from './names.js'
import type { NewMigration } from './orm.js'

/** One column of the table in which a migrator records its work. Absent if there is no such table. */
export async function readMigratorRecord(
  database: Connection,
  catalog: Catalog,
  name: TableName,
  column: string,
  unless?: string,
): Promise<string[] | undefined> {
  const table = findTable(catalog, catalog.tables, name)
  if (!table?.columns.some((candidate) => candidate.name === column)) return undefined
  const dialect = dialects[catalog.dialect]
  const rows = await database.query(
    sql`select ${dialect.asText(raw(dialect.quote(column)))} as entry from ${raw(quoteTable(dialect, table))} ${raw(unless ? `where not (${unless})` : '')}`,
  )
  return rows.map((row) => row.entry ?? '')
}

/** Drafts a migration and its way back as two SQL files, and gives their paths. */
export function writeScripts(
  draft: ProjectDraft,
  { plan, marker }: NewMigration,
  up: string,
  down: string,
  transaction: 'inherited' | 'own' = 'own',
): string[] {
  draft.write(up, `-- ${marker}\n${renderScript(plan, { transaction })}`)
  draft.write(down, renderScript(plan, { transaction, direction: 'down' }))
  return [up, down]
}
