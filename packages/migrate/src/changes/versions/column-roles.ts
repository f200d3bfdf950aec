import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { TableName } from '@keywright/sql/internal'
import { sameTable } from '../../catalog/lookup.js'
import type { DeclaredColumn } from '../request.js'

/** What the ORM's schema says of a column. `undefined` if there is none, or it does not show. */
export function declaredRole(
  declared: readonly DeclaredColumn[],
  table: TableName,
  column: string,
): DeclaredColumn['role'] | undefined {
  return declared.find((each) => each.column === column && sameTable(each.table, table))?.role
}

/** The role of a column that takes its keys from this strategy. */
export function roleOfKeys(strategy: Strategy): DeclaredColumn['role'] {
  const { kind } = definitionOf(strategy).source
  if (kind === 'database') return 'counter'
  // An application id is shared by all the rows that its holder makes.
  return kind === 'derived' || kind === 'app-id' ? 'derived' : 'unique'
}
