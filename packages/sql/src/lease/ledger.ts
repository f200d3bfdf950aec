import { KeywrightError } from '@keywright/core'
import type { Connection, TextRow } from '../connection.js'
import type { Dialect } from '../dialect/index.js'
import { type Statement, sql } from '../statement.js'
import { type OwnTable, type OwnTablesPlace, ownName } from '../tables/own-table.js'
import { type Task, wait } from '../task.js'

/** Each lost race is another holder's success, so only a fault can lose this many in a row. */
const MOST_RACES = 200

/** The lease tables, seen through one connection. */
export class Ledger {
  readonly dialect: Dialect
  /** Whether writes can still be rolled back, so that what they lease must not outlive the transaction. */
  readonly inTransaction: boolean
  readonly site: OwnTablesPlace
  readonly connection: Connection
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
  grant(update: Statement): Task<number> {
    const { flushCommit } = this.dialect
    return this.execute(flushCommit && !this.inTransaction ? sql`${update} and ${flushCommit}` : update)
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
