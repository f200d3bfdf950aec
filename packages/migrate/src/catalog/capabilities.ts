import type { TableName } from '@keywright/sql/internal'
import type { OwnTableAccess } from './access.js'
import type { Generators } from './generators.js'
import type { Column } from './model.js'
import type { OwnTriggers } from './own-triggers.js'

/**
 * What a server can do, and what it insists on. Code outside `databases/` asks these, and never which database it is.
 * A fact that is left out does not hold.
 */
export interface Capabilities {
  // Types
  /** Whether a column holds only values of its type. */
  readonly enforcesTypes: boolean
  /** Whether every integer column has 64 bits, whatever its type is called. */
  readonly integersHave64Bits?: boolean
  /** Whether a function takes an argument of another type than it is made for. */
  readonly convertsArguments?: boolean
  /** Whether a `binary(16)` column can hold UUIDs. */
  readonly hasBinaryUuids?: boolean
  /** Whether a column gets another collation only as its values are written anew. */
  readonly collatesByRewrite?: boolean
  /** Whether a `char(n)` column gives shorter text back with spaces added. */
  readonly padsChar?: boolean
  /** Whether a text column takes two values that differ only in letter case for equal. */
  ignoresCase(column: Pick<Column, 'type' | 'collation'>): boolean
  /** What makes a text column compare byte by byte. */
  bytewise(column: Pick<Column, 'type' | 'collation'>): Partial<Pick<Column, 'type' | 'collation'>>

  // Foreign keys
  /** Whether a reference is compared under its target's collation, whatever its own is. */
  readonly usesTargetCollation?: boolean
  /** Whether both ends must have one type and collation. */
  readonly foreignKeysNeedEqualTypes?: boolean
  /** Whether one forbids any change to its columns, and not only that of their types or values. */
  readonly foreignKeysFreezeColumns?: boolean
  /** Whether one that names no target columns leads to whatever the primary key becomes. */
  readonly foreignKeysFollowPrimaryKey?: boolean
  /** Whether `on delete set null` can clear only some of its columns. */
  readonly foreignKeysCanClearSomeColumns?: boolean
  /** Whether the server adds an index for one that has none, under the foreign key's name. */
  readonly indexesForeignKeys?: boolean
  /** Whether `restrict` and `no action` are one, and the server may report either. */
  readonly restrictIsNoAction?: boolean

  /** What a column must be for the database to count it up. */
  readonly generatorNeeds: 'nothing' | 'start-of-index' | 'integer-primary-key'
  readonly generators: Generators
  readonly ownTriggers: OwnTriggers
  /** Whether `Catalog.dependents` lists all that uses a column, triggers included. Otherwise only SQL text tells. */
  readonly tracksDependencies?: boolean
  /** Absent where there are no roles. */
  readonly access?: OwnTableAccess
  /** Where policies can hide rows: a query for those of these tables in which they do, for the connected role. */
  hiddenRows?(tables: readonly TableName[]): string
}
