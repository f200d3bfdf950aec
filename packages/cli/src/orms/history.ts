import type { Catalog } from '@keywright/migrate/internal'
import { quoteTable, raw, sql, type TableName } from '@keywright/sql/internal'
import type { Database } from '../databases/connect.js'
import { findTable } from './names.js'

/** One column of the table in which a migrator records its work. Absent if there is no such table. */
export async function readMigratorRecord(
  database: Database,
  catalog: Catalog,
  name: TableName,
  column: string,
  unless?: string,
): Promise<string[] | undefined> {
  const table = findTable(catalog, catalog.tables, name)
  if (!table?.columns.some((candidate) => candidate.name === column)) return undefined
  const { dialect } = database
  const rows = await database.query(
    sql`select ${dialect.asText(raw(dialect.quote(column)))} as entry from ${raw(quoteTable(dialect, table))} ${raw(unless ? `where not (${unless})` : '')}`,
  )
  return rows.map((row) => row.entry ?? '')
}

/** The time as `20310102030405`, raised if need be so that it sorts after every existing name. */
export function nextStamp(existing: readonly string[]): string {
  const now = Number(new Date().toISOString().replace(/\D/g, '').slice(0, 14))
  return String(Math.max(now, ...existing.map((name) => Number(/^\d{14}/.exec(name)?.[0] ?? 0) + 1)))
}
