// A handle reads the database's history once. From then on, each write that grants a lease carries the condition that
// the history is still that one, so a lease costs no further round trip, and none is granted in an unknown history.
import { failureOf, retryTransaction } from '../../failure.js'
import { type Statement, sql } from '../../statement.js'
import type { Task } from '../../task.js'
import type { CountedColumn } from '../column.js'
import { publish } from '../events.js'
import type { CounterExtent, LeaseHistory, Ledger } from '../ledger.js'
import { type AgreedHistory, followHistory } from './follow.js'
import { type HistoryRecord, isSameHistory } from './record.js'
import {
  HISTORY_ROW,
  marksHold,
  readRows,
  recordHolds,
  recordIn,
  type SkipRecord,
  skipRowOf,
} from './rows.js'
import { skipLostKeys } from './skip.js'

/** Ends a lease that began in another history, or under an older record. It is then tried again. */
class HistoryMoved extends Error {}

/** One handle's knowledge of its database's history. */
export class HistoryWatch {
  /** The handle's `appId()` columns. */
  readonly appColumns: CountedColumn[] = []
  /** Called when the history turns out to be another than that of the leases in hand. */
  onChange: () => void = () => {}
  #known: KnownHistory | undefined
  #isInDoubt: boolean | undefined;

  /** Runs a job that leases, on a ledger that grants only in the known history. */
  *run<T>(ledger: Ledger, job: (ledger: Ledger) => Task<T>): Task<T> {
    return (yield* ledger.race(() => this.attempt(ledger, job))).result
  }

  private *attempt<T>(ledger: Ledger, job: (ledger: Ledger) => Task<T>): Task<{ result: T } | undefined> {
    const known = this.#known && !this.#isInDoubt ? this.#known : yield* this.follow(ledger)
    try {
      return { result: yield* job(ledger.within(known)) }
    } catch (error) {
      // The next server may lack the marks of this one, and an operator may have answered a refusal.
      if (ledger.inTransaction || failureOf(error) !== 'retry') this.#isInDoubt = true
      if (error instanceof HistoryMoved) return undefined
      throw error
    }
  }

  private *follow(ledger: Ledger): Task<KnownHistory> {
    const followed = yield* followHistory(ledger, this.#known?.record)
    const known = new KnownHistory(ledger, followed, this.appColumns)
    // What a transaction has written may yet be rolled back.
    if (ledger.inTransaction) return known
    const before = this.#known?.record
    this.#known = known
    this.#isInDoubt = false
    if (before && known.record.generation > 0 && !isSameHistory(before, known.record)) {
      this.onChange()
      publish({ type: 'history', name: HISTORY_ROW })
    }
    return known
  }
}

class KnownHistory implements LeaseHistory {
  readonly record: HistoryRecord
  readonly floorMs: number
  readonly holds: Statement
  readonly #followed: AgreedHistory
  readonly #appColumns: readonly CountedColumn[]
  /** By counter. */
  readonly #skips = new Map<string, SkipRecord>()

  constructor(ledger: Ledger, followed: AgreedHistory, appColumns: readonly CountedColumn[]) {
    const { record, marks, reading } = followed
    this.record = record
    this.floorMs = record.floorMs
    this.holds = sql`${recordHolds(ledger, reading)} and ${marksHold(ledger, marks, reading)}`
    this.#followed = followed
    this.#appColumns = appColumns
  }

  *confirm(ledger: Ledger, granted: boolean): Task<void> {
    const { marks, reading } = this.#followed
    if (granted && marks.safeInWrites) return
    const now = yield* readRows(ledger, marks.expressions)
    const sameRecord = now.rows.get(HISTORY_ROW) === reading.rows.get(HISTORY_ROW)
    const sameMarks = Object.entries(reading.marks).every(([name, value]) => now.marks[name] === value)
    if (!sameRecord || !sameMarks) throw new HistoryMoved()
    // A transaction's lease holds its counter, and so loses no race: its snapshot must hide a newer record.
    if (!granted && ledger.inTransaction && ledger.dialect.snapshotHidesCommits) {
      throw retryTransaction(undefined)
    }
  }

  *floorOf(ledger: Ledger, name: string, measure: () => Task<CounterExtent>): Task<bigint> {
    const history = this.record
    if (history.generation === 0) return 0n
    const seen = this.#skips.get(name) ?? recordIn<SkipRecord>(this.#followed.reading, skipRowOf(name))
    if (seen && seen.generation >= history.generation) return BigInt(seen.floor)
    const skip = yield* skipLostKeys(ledger, { name, history, appColumns: this.#appColumns, measure })
    if (!ledger.inTransaction) this.#skips.set(name, skip)
    return BigInt(skip.floor)
  }
}
