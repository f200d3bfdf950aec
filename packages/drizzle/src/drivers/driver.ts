import type { Awaitable, DedicatedConnection, DialectName, Statement, TextRow } from '@keywright/sql/internal'
import type { DrizzleDb } from '../database.js'

export interface Borrowed {
  readonly client: object
  release(): void
}

/** What the adapter knows of the driver under one Drizzle database. */
export interface DrizzleDriver {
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
  /** Whether the one connection is inside a transaction. A driver that does not know asks its database. */
  transactionOpen?(): Awaitable<boolean>
  /** Set if it runs a batch all or none, which then takes the place of a transaction around an insert. */
  readonly batches?: boolean
  /** Set if a batch is its only kind of transaction. */
  readonly lacksTransactions?: boolean
  /** Runs `work` in a transaction, within any that is open. Set if its SQL can begin none, nor set a savepoint. */
  readonly nest?: <T>(work: () => T) => T
  /** How many rows the last statement changed. Set if its results do not tell. */
  readonly lastCount?: () => number
  /** Set if it returns every integer as a number, whatever its settings. */
  readonly roundsIntegers?: boolean
  /** Set if it takes fewer than its database. */
  readonly parametersPerStatement?: number
  /** Takes one connection out of its pool. */
  readonly borrow?: () => Promise<Borrowed>
  /** Set if a lease depends on its connection's settings, and so must keep to one. */
  readonly leasesOnOneConnection?: boolean
  /** What makes it return 64-bit integers exactly, if anything does. */
  readonly exactIntegersBy?: string
  readonly openLeaseConnection?: () => Promise<DedicatedConnection>
  /** Undoes the client's renaming of columns. */
  restoreNames?(rows: readonly TextRow[], statement: Statement): readonly TextRow[]
  /** Has `db` return 64-bit integers exactly. */
  keepIntegersExact?(db: DrizzleDb): void
}
