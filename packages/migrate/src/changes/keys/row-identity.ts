import { findColumns, uniqueColumns } from '../../catalog/lookup.js'
import type { Column, Table } from '../../catalog/model.js'
import type { Draft } from '../draft/draft.js'
import { noDuplicates, noNulls } from '../draft/guards.js'

/** The columns that tell a table's rows apart: its primary key, or else a unique key without nulls. */
export function rowIdentity(draft: Draft, table: Table): Column[] | undefined {
  const columns = table.primaryKey ? findColumns(table, table.primaryKey.columns) : uniqueColumns(table)
  // SQLite allows nulls in most primary keys.
  guardNulls(draft, table, columns ?? [])
  return columns
}

/** For a table without a key: columns that must tell its rows apart, with the guards that see to it. */
export function guardedIdentity(draft: Draft, table: Table, candidates: readonly Column[]): Column[] {
  const columns = [...new Set(candidates)]
  const names = columns.map(({ name }) => name)
  guardNulls(draft, table, columns)
  draft.up.guards.push(noDuplicates(draft.syntax, table, names))
  return columns
}

export function guardNulls({ syntax, up }: Draft, table: Table, columns: readonly Column[]): void {
  for (const { name, nullable } of columns) if (nullable) up.guards.push(noNulls(syntax, table, name))
}
