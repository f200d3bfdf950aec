import type { Session } from '../connection.js'
import type { EntityModel, Host, KeyField, Row } from '../host.js'
import type { Keys } from '../keys/keys.js'
import { sourceOf } from '../keys/plan.js'
import { APP_COUNTER } from '../lease/apps.js'
import { CountedColumn } from '../lease/column.js'
import type { KeyRange } from '../lease/counters.js'
import { Ledger } from '../lease/ledger.js'
import { retryingConflicts } from '../retry.js'
import { type Awaitable, runAsync, type Task, wait } from '../task.js'
import { readCurrent } from '../versions/conflicts.js'
import { grant, holderOf } from './grants.js'
import { NEED, type Receipt, Receipts, type Ticket } from './receipts.js'
import { refusesValues } from './refused-values.js'

type Wanted =
  | { readonly kind: 'apps'; readonly label: string }
  | {
      readonly kind: 'partitions'
      readonly label: string
      readonly entity: unknown
      readonly property: string
    }
  | { readonly kind: 'keys'; readonly count: number; readonly entity: unknown; readonly property: string }

/**
 * The id factory's way to the database. `@keywright/offline` also runs in browsers and may not import this
 * package, so its `server/backend.ts` describes these methods again.
 */
export class OfflineBackend<Tx> {
  readonly synchronous: boolean
  readonly refusesValues: (error: unknown) => boolean = refusesValues
  readonly #host: Host<Tx>
  readonly #keys: Keys<Tx>
  readonly #receipts: Receipts<Tx>

  constructor(host: Host<Tx>, keys: Keys<Tx>) {
    this.synchronous = host.synchronous
    this.#host = host
    this.#keys = keys
    this.#receipts = new Receipts(host, keys.tables)
  }

  model(entity: unknown): EntityModel<Tx> {
    return this.#host.entity(entity)
  }

  recall(id: string): Promise<Receipt | undefined> {
    return runAsync(this.#receipts.find(id))
  }

  /** Commits `write`, if any, with the receipt for `answer`, unless the ticket has been answered. */
  commit(ticket: Ticket, answer: unknown, write?: (tx: unknown) => Awaitable<unknown>): Promise<Receipt> {
    return runAsync(
      this.#receipts.commit(ticket, function* ({ tx }): Task<unknown> {
        yield* wait(write?.(tx))
        return answer
      }),
    )
  }

  /** Leases keys to `holder`. The answer is the protocol's, with 64-bit values as text. */
  lease(wanted: Wanted, holder: string, ticket: Ticket | undefined): Promise<Receipt> {
    return runAsync(this.#receipts.commit(ticket, (session) => this.#lease(wanted, holder, session)))
  }

  /** Who was given this value of a counted column or an `appId()` column. */
  holderOf(entity: unknown, property: string, key: bigint): Promise<string | undefined> {
    const { counter } = this.#column(entity, property)
    return this.#read((session) =>
      this.#keys.tables.use(session, NEED, () => holderOf(new Ledger(this.#host, session), counter, key)),
    )
  }

  find(entity: unknown, key: Row): Promise<Row | undefined> {
    return this.#read((session) => readCurrent(this.#host, this.model(entity), key, session))
  }

  *#lease(wanted: Wanted, holder: string, session: Session<Tx>): Task<object> {
    const issuer = this.#keys.issuer()
    const ledger = new Ledger(this.#host, session)
    if (wanted.kind === 'apps') {
      const appId = yield* issuer.application(wanted.label, session)
      yield* grant(ledger, APP_COUNTER, [{ start: BigInt(appId), end: BigInt(appId + 1) }], holder)
      return { appId }
    }
    const { model, field, counter } = this.#column(wanted.entity, wanted.property)
    if (wanted.kind === 'partitions') {
      const partition = yield* issuer.partition(model, field, wanted.label, session)
      yield* grant(ledger, counter, [partition], holder)
      return { appId: partition.appId, ...asText(partition) }
    }
    const ranges = yield* issuer.keys(model, field, wanted.count, session)
    yield* grant(ledger, counter, ranges, holder)
    return { ranges: ranges.map(asText) }
  }

  #column(entity: unknown, property: string): { model: EntityModel<Tx>; field: KeyField; counter: string } {
    const model = this.model(entity)
    const field = model.keys.find((key) => key.property === property) as KeyField
    const isApp = sourceOf(field).kind === 'app-id'
    return { model, field, counter: isApp ? APP_COUNTER : new CountedColumn(model.table, field).name }
  }

  #read<T>(task: (session: Session<Tx>) => Task<T>): Promise<T> {
    const session = this.#host.session(undefined)
    return runAsync(retryingConflicts(this.#host, session, () => task(session)))
  }
}

function asText({ start, end }: KeyRange): { start: string; end: string } {
  return { start: String(start), end: String(end) }
}
