import type { TableName } from '@keywright/sql/internal'
import { columnInSql, nameOf } from './lookup.js'
import type { ForeignKey, Table } from './model.js'

/**
 * Spells each foreign key's names as their tables do. MySQL and SQLite keep them as they were typed, in any
 * letter case, and SQLite without the columns of a primary key. `same` compares the names of two tables.
 */
export function resolveForeignKeys(
  tables: readonly Table[],
  same: (a: TableName, b: TableName) => boolean,
): Table[] {
  const resolve = (owner: Table, key: ForeignKey): ForeignKey => {
    const own = { ...key, columns: spelled(owner, key.columns) }
    const target = tables.find((table) => same(table, key.target))
    if (!target) return own
    const named = key.targetColumns.length > 0 ? key.targetColumns : (target.primaryKey?.columns ?? [])
    return { ...own, target: nameOf(target), targetColumns: spelled(target, named) }
  }
  return tables.map((table) => ({
    ...table,
    foreignKeys: table.foreignKeys.map((key) => resolve(table, key)),
  }))
}

function spelled(table: Table, names: readonly string[]): string[] {
  return names.map((name) => columnInSql(table, name)?.name ?? name)
}
