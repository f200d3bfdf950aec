import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import type { Column, Place, Table } from '../catalog/model.js'
import type { MigrationConnection } from '../connection.js'

/** How long doctor waits for a locked table before it leaves that one out. */
export const LOCK_WAIT_S = 1

/** What doctor needs of one kind of database, besides its catalog. */
export interface Examining {
  /** Opens a read-only transaction that waits for no lock longer than `LOCK_WAIT_S`. */
  readonly beginReading: readonly string[]
  /** Gives a table of a quick catalog what it lacks for a plan. Absent where it lacks nothing. */
  complete?(connection: MigrationConnection, catalog: Catalog, table: Table): Promise<Table>
  /** Absent where the server has no sequences. */
  readonly sequences?: SequenceQueries | undefined
  /** A sentence on what it costs to keep UUIDs in a text column. `undefined` if no type would be better. */
  uuidTextCost(column: Column): string | undefined
  /** The longest text column that can surely be in a primary key. */
  readonly longestKeyText: number
}

export interface SequenceQueries {
  /** The sequence whose values a column takes as they are, and not inside a larger expression. */
  feeding(column: Column): TableName | undefined
  /** Selects its next value, increment and maximum, with spaces between, as `found`. A cycling one gives no row. */
  state(sequence: TableName): string
  /** A statement that moves a sequence past `highest`, and any key within its reach that has come since. It never lowers the sequence. */
  catchUp(key: Place, sequence: SequenceState, highest: bigint): string
}

export interface SequenceState {
  readonly name: TableName
  /** On MariaDB this is the first value beyond the cache. */
  readonly next: bigint
  readonly increment: bigint
  readonly max: bigint
}
