// After a change of history, a counter skips the keys that the lost commits may have leased. Nobody can know how
// many those were, so the distance is far more than a failover loses, and grows with the counter's use. The skip is
// one write to the counter's record, which sets a floor: all who lease afterwards start above it.
import { KeywrightError } from '@keywright/core'
import { retryTransaction } from '../../failure.js'
import { sql } from '../../statement.js'
import { counterTable } from '../../tables/leases.js'
import type { Task } from '../../task.js'
import { APP_COUNTER } from '../apps.js'
import type { CountedColumn } from '../column.js'
import { MAX_KEY } from '../counters.js'
import { publish } from '../events.js'
import { type CounterExtent, integer, type Ledger, larger, smaller } from '../ledger.js'
import { type HistoryRecord, isFlapping } from './record.js'
import { addRecords, readRows, recordIn, replaceRecord, type SkipRecord, skipRowOf } from './rows.js'

export const LEAST_KEYS = 1_000_000
export const LEAST_APPS = 10_000
const LEAST_BLOCKS = 100n
/** Use raises the distance to at most this part of the range: 4.3 million keys of an `int`. */
const RANGE_PER_SKIP = 500n
/** A skip may take at most this part of the keys that are left. */
const ROOM_PER_SKIP = 10n
/** A sequence is moved by drawing from it, so its use counts as if it filled an `int`. */
const SEQUENCE_RANGE = 2n ** 31n
/** A counter that first appears this soon after a change may have been in use, and lost whole. */
const NEW_COUNTER_MS = 86_400_000

export interface SkipRequest {
  readonly name: string
  readonly history: HistoryRecord
  /** The handle's `appId()` columns, which must have room when application ids are skipped. */
  readonly appColumns: readonly CountedColumn[]
  measure(): Task<CounterExtent>
}

/** Makes a counter's skip for this history, unless someone has. Throws `KEYS_EXHAUSTED` where none is safe. */
export function skipLostKeys(ledger: Ledger, request: SkipRequest): Task<SkipRecord> {
  const { name, history } = request
  const { generation } = history
  const row = skipRowOf(name)
  let added = false
  return ledger.race(function* (): Task<SkipRecord | undefined> {
    const reading = yield* readRows(ledger)
    const stored = recordIn<SkipRecord>(reading, row)
    if (!stored) {
      if (added && ledger.inTransaction) throw retryTransaction(undefined)
      const mayBeLost = reading.nowMs - history.changedAtMs < NEW_COUNTER_MS
      const first: SkipRecord = { generation: generation - Number(mayBeLost), floor: '0', skipped: '0' }
      yield* addRecords(ledger, [row], first)
      added = true
      return undefined
    }
    if (stored.generation >= generation) return stored
    const extent = yield* request.measure()
    const start = larger(extent.next, BigInt(stored.floor))
    const max = name === APP_COUNTER ? yield* highestApp(ledger, request.appColumns, extent.max) : extent.max
    // A change that was itself lost had skipped too, and its keys lie that much further on.
    const changes = BigInt(generation - stored.generation)
    const wanted = changes * distanceOf(name, extent, start - BigInt(stored.skipped))
    const distance = allowed(name, history, wanted, larger(0n, max - start + 1n))
    const end = start + distance
    const record = { generation, floor: String(end), skipped: String(BigInt(stored.skipped) + distance) }
    if (!(yield* replaceRecord(ledger, reading, row, record))) return undefined
    publish({ type: 'skip', name, start, end })
    return record
  })
}

/** `used` leaves earlier skips out, so that one skip does not lengthen the next. */
function distanceOf(name: string, { max, blockSize, fromSequence }: CounterExtent, used: bigint): bigint {
  const least = BigInt(name === APP_COUNTER ? LEAST_APPS : LEAST_KEYS)
  const range = smaller(max, fromSequence ? SEQUENCE_RANGE : MAX_KEY)
  const byUse = smaller(used, range / RANGE_PER_SKIP)
  return larger(larger(least, byUse), LEAST_BLOCKS * BigInt(blockSize ?? 0))
}

/** The distance to skip. Where `wanted` would waste too much, only an operator can say what was really lost. */
function allowed(name: string, history: HistoryRecord, wanted: bigint, left: bigint): bigint {
  const flaps = isFlapping(history)
  if (!flaps && wanted * ROOM_PER_SKIP <= left) return wanted
  if (history.advanced === history.generation) return 0n
  const obstacle = flaps
    ? `Its writer has changed ${history.streak} times in quick succession, and counters are not safe while two servers take writes. Send all writes to one.`
    : `Skipping ${wanted} would be safe, but ${name === APP_COUNTER ? 'the columns that use application ids have room for' : 'its column has room for'} only ${left} more. Widen the column.`
  throw new KeywrightError(
    'KEYS_EXHAUSTED',
    `The database has failed over or was restored, and may have forgotten leases of "${name}". ${obstacle} ${flaps ? 'Then' : 'Or'} run "keywright advance --keys <count> --apps <count>" with the most that were leased in the lost commits, which is 0 if none was lost.`,
  )
}

/** The highest application id that every partitioned counter, and each of these columns, has room for. */
function* highestApp(ledger: Ledger, columns: readonly CountedColumn[], most: bigint): Task<bigint> {
  const { asText } = ledger.dialect
  const partitioned = yield* ledger.query(sql`
    select ${asText(sql`max_value`)} as top, ${asText(sql`partition_size`)} as size
    from ${ledger.name(counterTable)} where partition_size is not null and max_value is not null`)
  let highest = most
  for (const row of partitioned) highest = smaller(highest, integer(row, 'top') / integer(row, 'size'))
  for (const column of columns) highest = smaller(highest, (yield* column.facts(ledger)).max)
  return highest
}
