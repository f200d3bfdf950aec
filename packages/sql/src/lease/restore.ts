import { KeywrightError } from '@keywright/core'
import { sql } from '../statement.js'
import { counterTable, nodeTable } from '../tables/leases.js'
import type { Task } from '../task.js'
import { APP_COUNTER } from './apps.js'
import { readCounter } from './counters.js'
import { followHistory } from './history/follow.js'
import type { HistoryRecord } from './history/record.js'
import { LEAST_APPS, LEAST_KEYS } from './history/skip.js'
import type { Ledger } from './ledger.js'
import { type CounterStatus, type LeaseStatus, leaseStatus } from './status.js'

/** Upper bounds on what was leased between a backup and its restore. */
export interface Advance {
  /** Keys to skip in each counter. The default is 1,000,000. */
  readonly keys?: number | undefined
  /** Application ids, and so partitions, to skip. The default is 10,000. */
  readonly apps?: number | undefined
  /** How far past the database's clock a lost window may reach. The default is two minutes. */
  readonly aheadMs?: number | undefined
}

const DAY_MS = 86_400_000

/**
 * Moves every mark past the leases that a backup does not know of, where the server cannot tell that it was restored,
 * or a counter has no room to skip by itself. Repeating it only leaves a larger gap. Changes nothing if a column has
 * no room for the gap.
 */
export function* advanceLeases(ledger: Ledger, advance: Advance = {}): Task<LeaseStatus> {
  const keys = amount('keys', advance.keys ?? LEAST_KEYS, Number.MAX_SAFE_INTEGER)
  const apps = amount('apps', advance.apps ?? LEAST_APPS, Number.MAX_SAFE_INTEGER)
  const aheadMs = amount('aheadMs', advance.aheadMs ?? 120_000, DAY_MS)
  const { asText, bytes, nowMs } = ledger.dialect
  for (const counter of (yield* leaseStatus(ledger)).counters) assertRoom(counter, keys, apps)
  // The first application id may have been issued after the backup.
  yield* readCounter(ledger, APP_COUNTER)
  yield* ledger.execute(sql`
    update ${ledger.name(counterTable)}
    set next_value = next_value + case when name = ${bytes(APP_COUNTER)} then ${apps} else ${keys} end
    where partition_size is null`)
  const [row] = yield* ledger.query(sql`select ${asText(nowMs)} as clock`)
  const mark = Number(row?.clock) + Number(aheadMs)
  // Processes of the first release know of no floor, only of the marks.
  yield* ledger.execute(sql`
    update ${ledger.name(nodeTable)} set fence = fence + 1,
      reserved_until_ms = case when reserved_until_ms > ${mark} then reserved_until_ms else ${mark} end`)
  yield* followHistory(ledger, undefined, (record) => asAdvanced(record, mark))
  return yield* leaseStatus(ledger)
}

function asAdvanced(record: HistoryRecord, floorMs: number): HistoryRecord {
  if (record.advanced === record.generation && record.floorMs >= floorMs) return record
  return { ...record, advanced: record.generation, floorMs: Math.max(record.floorMs, floorMs) }
}

function assertRoom(counter: CounterStatus, keys: bigint, apps: bigint): void {
  const blocks = counter.kind === 'blocks'
  const gap = blocks ? keys : apps * BigInt(counter.partitionSize ?? 1)
  if (gap === 0n || gap < BigInt(counter.left)) return
  throw new KeywrightError(
    'INVALID_OPTION',
    `The counter "${counter.name}" has ${counter.left} keys left, and cannot skip ${gap}. Skip fewer ${blocks ? 'keys' : 'application ids'}, or widen its column first. Nothing was changed.`,
  )
}

function amount(name: string, value: number, most: number): bigint {
  if (Number.isInteger(value) && value >= 0 && value <= most) return BigInt(value)
  throw new KeywrightError('INVALID_OPTION', `"${name}" must be a whole number from 0 to ${most}.`)
}
