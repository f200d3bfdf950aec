import { KeywrightError } from '@keywright/core'
import type { Awaitable } from '@keywright/sql/internal'
import type { Database } from '../database.js'
import { wrapOnce } from '../hooks/changed.js'

const LONGEST_TURN_MS = 30_000

/** Gives out turns on a client that can serve one transaction at a time, first come first served. */
export class Gate {
  readonly #waiting: { enter(): void; refuse(error: Error): void }[] = []
  #taken = false
  #timer: NodeJS.Timeout | undefined

  async pass<T>(work: () => Awaitable<T>): Promise<T> {
    if (this.#taken) {
      await new Promise<void>((enter, refuse) => {
        this.#waiting.push({ enter, refuse })
        this.#watch()
      })
    }
    this.#taken = true
    try {
      return await work()
    } finally {
      clearTimeout(this.#timer)
      this.#timer = undefined
      const next = this.#waiting.shift()
      this.#taken = next !== undefined
      next?.enter()
      this.#watch()
    }
  }

  /** A transaction that waits for a call outside itself would never end. */
  #watch(): void {
    if (this.#waiting.length === 0) return
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      const message = `This driver runs one transaction at a time, and one has been open for ${LONGEST_TURN_MS / 1000} seconds. If this call belongs inside it, pass { tx }.`
      for (const { refuse } of this.#waiting.splice(0)) refuse(new KeywrightError('UNSUPPORTED', message))
    }, LONGEST_TURN_MS)
  }
}

const GATE: unique symbol = Symbol.for('keywright.drizzle.gate')

/** The gate of a database's client. From now on `db.transaction` takes its turn there too. */
export function gateOf(db: Database): Gate {
  const client = db.$client as { [GATE]?: Gate }
  const gate = client[GATE] ?? new Gate()
  Object.defineProperty(client, GATE, { value: gate })
  wrapOnce<Database['transaction']>(
    db,
    'transaction',
    (transaction) =>
      <T>(work: (tx: Database) => Awaitable<T>, config?: object): Promise<T> =>
        gate.pass(() => (transaction<T>).call(db, work, config)),
  )
  return gate
}
