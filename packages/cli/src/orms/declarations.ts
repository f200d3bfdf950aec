import { type Catalog, type DeclaredColumn, nameOf, roleOfKeys } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import { findNamed, findTable } from './names.js'

/** A column as the ORM's schema declares it, with names as far as the source shows them. */
export interface SourceColumn extends Pick<DeclaredColumn, 'strategy' | 'valueType'> {
  readonly table: TableName
  readonly column: string
  /** A `key` takes its values from a strategy of Keywright's. */
  readonly role: DeclaredColumn['role'] | 'key'
}

/** The declarations of the columns that the database has, in its own spelling. */
export function resolveDeclarations(
  catalog: Catalog,
  declarations: readonly SourceColumn[],
): DeclaredColumn[] {
  // Finding a table goes through all of them, so each is looked for once.
  const names = new Set(declarations.map(({ table }) => table))
  const tables = new Map([...names].map((name) => [name, findTable(catalog, catalog.tables, name)]))
  return declarations.flatMap(({ table: given, column: name, role, strategy, valueType }) => {
    const table = tables.get(given)
    const column = table && findNamed(table.columns, name)
    if (!table || !column) return []
    const keyRole = strategy ? roleOfKeys(strategy) : 'unique'
    return {
      table: nameOf(table),
      column: column.name,
      role: role === 'key' ? keyRole : role,
      strategy,
      valueType,
    }
  })
}
