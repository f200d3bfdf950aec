/*
 * A transaction that Prisma did not begin, as by a raw `BEGIN`, stays open on its connection, and later
 * statements join it. Where leases share that connection, as on SQLite, its rollback would take back a lease
 * whose keys are in use. On any database, a transaction of ours would commit it.
 */
import type { DriverAdapter } from './adapter-types.js'
import { verbOf } from './sql-text.js'

const BEGIN = /^\s*(BEGIN(?!\s+NOT\b)|START\s+TRANSACTION)\b/i
const END = /(^|;)\s*(COMMIT|END|ABORT|ROLLBACK)(\s+(WORK|TRANSACTION))?(\s+AND\s+NO\s+CHAIN)?\s*$/i
const SAVEPOINT = /^\s*SAVEPOINT\s+\W?(\w+)/i
const RELEASE = /^\s*RELEASE\s+(?:SAVEPOINT\s+)?\W?(\w+)/i

/** Knows whether the statements that one adapter sends outside Prisma's transactions would join another. */
export class StrayTransactions {
  readonly #adapter: DriverAdapter
  /** Prisma's own transactions that are open, or about to be. */
  readonly #own = new Set<object>()
  /** What the raw statements have opened: `BEGIN`, or on SQLite the name of a savepoint. */
  #opener: string | undefined

  constructor(adapter: DriverAdapter) {
    this.#adapter = adapter
  }

  get open(): boolean {
    // The application can reach its PGlite without Prisma.
    const { client } = this.#adapter as { client?: { isInTransaction?(): boolean } }
    const embedded = this.#own.size === 0 && client?.isInTransaction?.() === true
    return embedded || this.#opener !== undefined
  }

  /** Returns the function to call when that transaction has ended. */
  beginOwn(): () => void {
    const transaction = {}
    this.#own.add(transaction)
    return () => this.#own.delete(transaction)
  }

  /** Runs a statement outside Prisma's transactions, and notes whether it begins or ends one. */
  during<T>(code: string, send: () => Promise<T>): Promise<T> {
    if (this.#opener !== undefined) return this.#ends(code) ? this.#end(code, send) : send()
    // Only on SQLite does a savepoint begin a transaction.
    const savepoint = this.#adapter.provider === 'sqlite' ? SAVEPOINT.exec(code)?.[1] : undefined
    this.#opener = BEGIN.test(code) && !END.test(code) ? 'BEGIN' : savepoint?.toLowerCase()
    if (this.#opener === undefined) return send()
    return send().catch((error) => {
      this.#opener = undefined
      throw error
    })
  }

  #ends(code: string): boolean {
    return END.test(code) || RELEASE.exec(code)?.[1]?.toLowerCase() === this.#opener
  }

  /** SQLite keeps a transaction open when its commit fails. A rollback fails only if none is open. */
  async #end<T>(code: string, send: () => Promise<T>): Promise<T> {
    let ended = verbOf(code) === 'ROLLBACK' || this.#adapter.provider !== 'sqlite'
    try {
      const result = await send()
      ended = true
      return result
    } finally {
      if (ended) this.#opener = undefined
    }
  }
}
