import type { DedicatedConnection, DialectName, Statement, Task, TextRow } from '@keywright/sql/internal'
import type { Database } from '../database.js'

/** What the adapter knows of the driver under one Drizzle database. */
export interface Driver {
  readonly dialect: DialectName
  /**
   * What a statement outside a transaction does while another caller has one open.
   * - `apart`: it runs on another connection, as with a pool.
   * - `blocks`: it waits or fails, as there is one writer.
   * - `joins`: it becomes part of that transaction, as there is one connection.
   */
  readonly beside: 'apart' | 'blocks' | 'joins' | 'unknown'
  /** Whether each client is a database of its own, whatever the database says of itself. */
  readonly private?: boolean
  /** Whether the one connection is inside a transaction. */
  transactionOpen?(): boolean
  readonly openLeaseConnection?: () => Promise<DedicatedConnection>
  /** Undoes the client's renaming of columns. */
  restoreNames?(rows: readonly TextRow[], statement: Statement): readonly TextRow[]
  /** Has `db` return 64-bit integers exactly, or throws `UNSAFE_NUMBER`. `large` if keys start beyond 2^53. */
  keepIntegersExact?(db: Database, large: boolean): Task<void>
}
