import type { FactoryBackend, LeaseRequest, Receipt, Ticket } from '@keywright/core/internal'
import type { Session } from '../connection.js'
import type { EntityModel, Host, KeyField } from '../host.js'
import type { HandleKeys } from '../keys/keys.js'
import { sourceOf } from '../keys/plan.js'
import { APP_COUNTER } from '../lease/apps.js'
import { CountedColumn } from '../lease/column.js'
import type { CounterRange } from '../lease/counters.js'
import { Ledger } from '../lease/ledger.js'
import type { Row } from '../row.js'
import { type Awaitable, run, runAsync, type Task, wait } from '../task.js'
import { readCurrent } from '../versions/conflicts.js'
import { freshVersion } from '../versions/first-version.js'
import { CheckedWrites } from '../versions/writes.js'
import { grant, holderOf } from './grants.js'
import { readAlone } from './read-alone.js'
import { NEED, Receipts } from './receipts.js'
import { refusesValues } from './refused-values.js'

/** What the id factory needs of one handle's database. */
export class OfflineBackend<Tx> implements FactoryBackend {
  readonly synchronous: boolean
  readonly refusesValues: (error: unknown) => boolean = refusesValues
  readonly #host: Host<Tx>
  readonly #keys: HandleKeys<Tx>
  readonly #receipts: Receipts<Tx>

  constructor(host: Host<Tx>, keys: HandleKeys<Tx>) {
    this.synchronous = host.synchronous
    this.#host = host
    this.#keys = keys
    this.#receipts = new Receipts(host, keys)
  }

  model(entity: unknown): EntityModel<Tx> {
    return this.#host.entity(entity)
  }

  recall(ticketId: string): Promise<Receipt | undefined> {
    return runAsync(this.#receipts.find(ticketId))
  }

  commit(
    ticket: Ticket,
    answerTo: (written: unknown) => unknown,
    write?: (tx: unknown) => unknown,
  ): Promise<Receipt> {
    return runAsync(
      this.#receipts.commit(ticket, function* ({ tx }): Task<unknown> {
        return answerTo(yield* wait(write?.(tx)))
      }),
    )
  }

  recreate(entity: unknown, row: Row, tx: unknown): Awaitable<Row> {
    const writes = new CheckedWrites(this.#host, this.#keys)
    return run(writes.create(this.model(entity), row, this.#host.session(tx as Tx), freshVersion()))
  }

  lease(wanted: LeaseRequest, holder: string, ticket: Ticket | undefined): Promise<Receipt> {
    return runAsync(this.#receipts.commit(ticket, (session) => this.#lease(wanted, holder, session)))
  }

  holderOf(entity: unknown, property: string, key: bigint): Promise<string | undefined> {
    const { counter } = this.#column(entity, property)
    return this.#read((session) =>
      this.#keys.tables.use(session, NEED, () => holderOf(new Ledger(this.#host, session), counter, key)),
    )
  }

  find(entity: unknown, key: Row): Promise<Row | undefined> {
    return this.#read((session) => readCurrent(this.#host, this.model(entity), key, session))
  }

  *#lease(wanted: LeaseRequest, holder: string, session: Session<Tx>): Task<object> {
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
    return runAsync(readAlone(this.#host, this.#keys, task))
  }
}

function asText({ start, end }: CounterRange): { start: string; end: string } {
  return { start: String(start), end: String(end) }
}
