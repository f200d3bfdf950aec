import { KeywrightError } from '@keywright/core'
import type { Receipt, Ticket } from '@keywright/core/internal'
import type { Session } from '../connection.js'
import type { Host } from '../host.js'
import type { HandleKeys } from '../keys/keys.js'
import { retryingConflicts } from '../retry.js'
import { sql } from '../statement.js'
import { receiptTable } from '../tables/offline.js'
import { run, type Task, wait } from '../task.js'
import { readAlone } from './read-alone.js'

export const NEED = 'The id factory keeps its state in the database'

/** Gives each ticket one answer, for good, whichever instance is asked. */
export class Receipts<Tx> {
  readonly #host: Host<Tx>
  readonly #keys: HandleKeys<Tx>

  constructor(host: Host<Tx>, keys: HandleKeys<Tx>) {
    this.#host = host
    this.#keys = keys
  }

  *find(id: string): Task<Receipt | undefined> {
    const { dialect } = this.#host
    const select = sql`
      select ${dialect.selectBytes(sql`request`)} as request, ${dialect.asText(sql`answer`)} as answer
      from ${this.#keys.tables.name(receiptTable)} where id = ${dialect.bytes(id)}`
    const [row] = yield* readAlone(this.#host, this.#keys, (session) =>
      this.#keys.tables.use(session, NEED, () => wait(session.query(select))),
    )
    return row && { request: dialect.decodeBytes(row.request ?? ''), answer: JSON.parse(row.answer ?? '') }
  }

  /**
   * Commits `work` together with the receipt for its answer. Of several who race with one ticket, one
   * commits; the others roll back, on its rows or on its receipt, and get its answer.
   */
  *commit(ticket: Ticket | undefined, work: (session: Session<Tx>) => Task<unknown>): Task<Receipt> {
    const host = this.#host
    const outside = host.session(undefined)
    // A later rollback would take back keys and writes that a client has been told of.
    if (outside.inTransaction) {
      throw new KeywrightError(
        'UNSUPPORTED',
        "The application holds a transaction on the id factory's connection. Give the factory a pool.",
      )
    }
    try {
      return yield* retryingConflicts(host, outside, () =>
        wait(host.transaction((session) => run(this.#recording(ticket, work, session)))),
      )
    } catch (error) {
      const earlier = ticket && (yield* this.find(ticket.id))
      if (earlier) return earlier
      throw error
    }
  }

  *#recording(
    ticket: Ticket | undefined,
    work: (session: Session<Tx>) => Task<unknown>,
    session: Session<Tx>,
  ): Task<Receipt> {
    const answer = yield* work(session)
    if (!ticket) return { request: '', answer }
    const { bytes, nowMs } = this.#host.dialect
    const insert = sql`
      insert into ${this.#keys.tables.name(receiptTable)} (id, request, answer, answered_at_ms)
      values (${bytes(ticket.id)}, ${bytes(ticket.request)}, ${JSON.stringify(answer)}, ${nowMs})`
    yield* wait(session.execute(insert))
    return { request: ticket.request, answer }
  }
}
