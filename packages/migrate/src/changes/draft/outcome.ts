import type { TableName } from '@keywright/sql/internal'
import type { Table } from '../../catalog/model.js'

/** One table before and after. What the plan leaves alone is equal in both. */
export interface TableChange {
  readonly before: Table
  readonly after: Table
  /** The columns that take their keys from the change's strategy (`key`), refer to those, or hold a version. */
  readonly roles: Readonly<Record<string, 'key' | 'reference' | 'version'>>
}

/** A table, under the one whose key it follows. */
export interface TreeNode {
  readonly table: TableName
  readonly columns: readonly string[]
  /** Whether no constraint backs the reference. */
  readonly declared: boolean
  /** As in `where owner_type=User`, if only some rows refer to the key. */
  readonly where?: string | undefined
  readonly children: readonly TreeNode[]
}
