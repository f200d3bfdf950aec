import { KeywrightError } from '@keywright/core'
import type { Connection, TextRow } from '../connection.js'
import type { Dialect } from '../dialect/index.js'
import { type Statement, sql } from '../statement.js'
import { type OwnTable, type OwnTablesPlace, ownName } from '../tables/own-table.js'
import { type Task, wait } from '../task.js'

/** Each lost race is another holder's success, so only a fault can lose this many in a row. */
const MOST_RACES = 200

/** Where a counter stands, for working out how far it must skip. */
export interface CounterExtent {
  /** The first key that nobody is known to hold. */
  readonly next: bigint
  readonly max: bigint
  /** The size of its blocks, if the strategy names one. */
  readonly blockSize?: number | undefined
  readonly fromSequence?: boolean
}

/** The history in which a lease is granted. A failover or a restore starts another: see `history/watch.ts`. */
export interface LeaseHistory {
  /** No node lease may start before this time. */
  readonly floorMs: number
  /** The condition that the database is still in this history. */
  readonly holds: Statement
  /** Follows a grant, and ends the lease if the history has turned out to be another. */
  confirm(ledger: Ledger, granted: boolean): Task<void>
  /** The first key of a counter that no lost lease can hold. */
  floorOf(ledger: Ledger, counter: string, measure: () => Task<CounterExtent>): Task<bigint>
}

/** The lease tables, seen through one connection. */
export class Ledger {
  readonly dialect: Dialect
  /** Whether writes can still be rolled back, so that what they lease must not outlive the transaction. */
  readonly inTransaction: boolean
  readonly site: OwnTablesPlace
  readonly connection: Connection
  #history: LeaseHistory | undefined
  readonly #pause: ((attempt: number) => Task<void>) | undefined

  constructor(
    site: OwnTablesPlace,
    connection: Connection & { readonly inTransaction?: boolean },
    pause?: (attempt: number) => Task<void>,
  ) {
    this.dialect = site.dialect
    this.inTransaction = connection.inTransaction === true
    this.site = site
    this.connection = connection
    this.#pause = pause
  }

  /** Only a ledger from `within` has one, and so only that can lease. */
  get history(): LeaseHistory {
    if (!this.#history) throw new Error('A lease was asked for outside any known history.')
    return this.#history
  }

  within(history: LeaseHistory): Ledger {
    const ledger = new Ledger(this.site, this.connection, this.#pause)
    ledger.#history = history
    return ledger
  }

  name(table: OwnTable): Statement {
    return ownName(this.site, table)
  }

  query(statement: Statement): Task<readonly TextRow[]> {
    return wait(this.connection.query(statement))
  }

  execute(statement: Statement): Task<number> {
    return wait(this.connection.execute(statement))
  }

  /**
   * Runs the update that grants a lease, which must end in a `where` clause. Its holder goes on using the
   * lease after a crash of the server, so the server must not forget it.
   */
  *grant(update: Statement): Task<number> {
    const { flushCommit } = this.dialect
    const flush = flushCommit && !this.inTransaction ? sql`and ${flushCommit}` : sql``
    const changed = yield* this.execute(sql`${update} and ${this.history.holds} ${flush}`)
    yield* this.history.confirm(this, changed > 0)
    return changed
  }

  /** Repeats a compare-and-swap, which answers `undefined` when another holder came first. */
  *race<T>(attempt: () => Task<T | undefined>): Task<T> {
    for (let lost = 0; lost < MOST_RACES; lost++) {
      const won = yield* attempt()
      if (won !== undefined) return won
      if (this.#pause && lost > 0) yield* this.#pause(lost)
    }
    throw new KeywrightError(
      'KEYS_EXHAUSTED',
      `A lease lost ${MOST_RACES} races in a row. Use larger blocks, and check that leases are read from the primary.`,
    )
  }
}

/** A selected integer. */
export function integer(row: TextRow, column: string): bigint {
  return BigInt(row[column] as string)
}

export function larger(first: bigint, second: bigint): bigint {
  return first > second ? first : second
}

export function smaller(first: bigint, second: bigint): bigint {
  return first < second ? first : second
}
