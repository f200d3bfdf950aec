import type { Session } from '../connection.js'
import type { Task } from '../task.js'
import { Turns } from '../turns.js'
import type { Ledger } from './ledger.js'
import type { LeaseLine } from './line.js'
import type { Stock } from './stock.js'

/** Moves keys from a stock until there are `count`. Returns whether there are. */
export function takeInto<Key>(keys: Key[], count: number, stock: Stock<Key>): boolean {
  while (keys.length < count) {
    const key = stock.take()
    if (key === undefined) return false
    keys.push(key)
  }
  return true
}

/**
 * Keys for a transaction that is the database's one writer. They are leased inside it, and a rollback
 * hands them out again, so they never join the stock that other callers share.
 */
export class Provisional<Tx, Key> {
  readonly #line: LeaseLine<Tx>
  readonly #need: string
  readonly #make: () => Stock<Key>
  readonly #turns = new Turns<unknown>()
  #kept: Stock<Key> | undefined

  constructor(line: LeaseLine<Tx>, need: string, make: () => Stock<Key>) {
    this.#line = line
    this.#need = need
    this.#make = make
  }

  /** Callers in one transaction take turns: an ORM may start the hooks of thousands of rows together. */
  draw(count: number, session: Session<Tx>): Task<Key[]> {
    return this.#turns.take([session.tx ?? session], () =>
      this.#line.on(session, this.#need, (ledger) => this.#lease(ledger, count)),
    )
  }

  forget(): void {
    this.#kept = undefined
  }

  *#lease(ledger: Ledger, count: number): Task<Key[]> {
    const kept = this.#kept
    this.#kept = undefined
    const stock = kept?.confirm && (yield* kept.confirm(ledger)) ? kept : this.#make()
    const keys: Key[] = []
    while (!takeInto(keys, count, stock)) yield* stock.lease(ledger, () => count - keys.length)
    if (stock.confirm) this.#kept = stock
    return keys
  }
}
