import type { Catalog, Reference } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import { findTable, storedColumn } from './names.js'

/**
 * A relation as it was before an online change. The schema is usually edited first, and a reference that has no
 * constraint would be left behind if it were looked for under its new columns.
 */
export function beforeOnline(catalog: Catalog, relation: Reference, suffix: string): Reference {
  const stored = (owner: TableName, name: string): string => {
    const find = (wanted: string): string | undefined => storedColumn(catalog, owner, wanted)?.column
    return find(name) ?? (name.endsWith(suffix) ? find(name.slice(0, -suffix.length)) : undefined) ?? name
  }
  const columns = relation.columns.map((name) => stored(relation.table, name))
  const targetColumns = relation.targetColumns.map((name) => stored(relation.target, name))
  const key = findTable(catalog, catalog.tables, relation.target)?.primaryKey?.columns ?? []
  if (key.length === 0 || !key.every((name) => targetColumns.includes(name)))
    return { ...relation, columns, targetColumns }
  // It may already have the further columns of a composite key.
  const keyColumns = key.map((name) => columns[targetColumns.indexOf(name)] ?? name)
  return { ...relation, columns: keyColumns, targetColumns: key }
}
