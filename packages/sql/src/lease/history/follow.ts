import { quoteTable } from '../../dialect/dialect.js'
import { findHistoryMarks, type HistoryMarks } from '../../dialect/history-marks.js'
import { retryTransaction } from '../../failure.js'
import { sql } from '../../statement.js'
import { counterTable, layoutTable } from '../../tables/leases.js'
import type { Task } from '../../task.js'
import type { Ledger } from '../ledger.js'
import { type HistoryRecord, NO_CHANGES, nextRecord } from './record.js'
import {
  addRecords,
  HISTORY_ROW,
  type HistoryReading,
  marksHold,
  readRows,
  recordIn,
  replaceRecord,
  type SkipRecord,
  skipRowOf,
} from './rows.js'

/** A record that agreed with the server's marks when it was read. */
export interface AgreedHistory {
  readonly record: HistoryRecord
  readonly marks: HistoryMarks
  readonly reading: HistoryReading
}

/**
 * Brings the stored record up to date with the server's history. Of any number who race, one records a change.
 * `amend` may alter the record further, and must return its argument once there is nothing to alter.
 */
export function* followHistory(
  ledger: Ledger,
  remembered: HistoryRecord = NO_CHANGES,
  amend: (record: HistoryRecord) => HistoryRecord = (record) => record,
): Task<AgreedHistory> {
  const table = quoteTable(ledger.dialect, { schema: ledger.site.schema, name: layoutTable.name })
  const marks = yield* findHistoryMarks(ledger.dialect.name, ledger.connection, table)
  let added = false
  return yield* ledger.race(function* (): Task<AgreedHistory | undefined> {
    const reading = yield* readRows(ledger, marks.expressions)
    const stored = recordIn<HistoryRecord>(reading, HISTORY_ROW)
    const told = Object.fromEntries(Object.entries(reading.marks).filter(([, value]) => value !== ''))
    // Tables without a record are new, as in a test suite that makes them again, whatever this process remembers.
    const record = amend(
      nextRecord(stored ?? NO_CHANGES, stored ? remembered : NO_CHANGES, told, reading.nowMs),
    )
    if (record === (stored ?? NO_CHANGES)) return { record, marks, reading }
    if (!stored) {
      // A transaction's snapshot hides a rival's row.
      if (added && ledger.inTransaction) throw retryTransaction(undefined)
      yield* addRecords(ledger, [HISTORY_ROW], record)
      added = true
      return undefined
    }
    const isChange = record.generation > stored.generation
    if (isChange) yield* listCounters(ledger, stored.generation)
    const won = yield* replaceRecord(ledger, reading, HISTORY_ROW, record, marksHold(ledger, marks, reading))
    if (won && isChange) warnOfChange()
    return undefined
  })
}

/** Gives each counter a record from before the change, so that it skips however late its next lease comes. */
function* listCounters(ledger: Ledger, generation: number): Task<void> {
  const { selectBytes, decodeBytes } = ledger.dialect
  const counters = yield* ledger.query(sql`
    select ${selectBytes(sql`name`)} as counter from ${ledger.name(counterTable)} order by name`)
  const names = counters.map((row) => skipRowOf(decodeBytes(row.counter as string)))
  yield* addRecords(ledger, names, { generation, floor: '0', skipped: '0' } satisfies SkipRecord)
}

function warnOfChange(): void {
  process.emitWarning(
    'The database has failed over or was restored, so leases now skip the keys that it may have forgotten. If it lost commits, raise the versions of its rows too. If this backup was restored and used before, keys can repeat until you run "keywright advance". See "After commits were lost" in docs/guarantees.md.',
    { code: 'KEYWRIGHT_HISTORY_CHANGED' },
  )
}
