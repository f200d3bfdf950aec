import type { Statement } from './statement.js'
import type { Awaitable } from './task.js'

/** A selected row by column alias. Our statements cast every column to text. */
export type TextRow = Readonly<Record<string, string | null>>

/** Runs our own SQL on the primary. A synchronous driver answers without a promise. Errors pass untranslated. */
export interface Connection {
  /** Runs a statement that returns rows, which may also write (`returning`). */
  query(statement: Statement): Awaitable<readonly TextRow[]>
  /** Runs a statement that returns no rows, and counts the rows that it changed. */
  execute(statement: Statement): Awaitable<number>
}

/** One connection of Keywright's own, outside the application's pool, which is in no transaction. */
export interface DedicatedConnection extends Connection {
  close(): Promise<void>
}

/** Where one call runs: in a transaction, or outside all of them. */
export interface Session<Tx = unknown> extends Connection {
  /** The ORM's transaction object, if the caller gave one. */
  readonly tx: Tx | undefined
  /**
   * `false` promises that a statement has committed when it returns, so that its result may be cached
   * and shared. Where a driver has one connection, such a session must wait for other callers'
   * transactions to end rather than join them.
   */
  readonly inTransaction: boolean
  /** Runs `work` in a nested transaction. Set on a synchronous driver whose SQL cannot set a savepoint. */
  readonly nest?: (<T>(work: () => T) => T) | undefined
  /** Runs `work` on a session like this one, while the transaction's other statements wait. */
  alone?<T>(work: (session: Session<Tx>) => Awaitable<T>): Awaitable<T>
  /** Makes the transaction refuse to commit. An adapter whose calls can overlap has this or `alone`. */
  spoil?(cause: unknown): Awaitable<unknown>
}
