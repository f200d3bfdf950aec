import type { TextRow } from '../connection.js'
import { sql } from '../statement.js'
import { counterTable, nodeTable } from '../tables/leases.js'
import type { Task } from '../task.js'
import { APP_COUNTER, MAX_APP_ID } from './apps.js'
import { MAX_KEY } from './counters.js'
import { integer, type Ledger, larger, smaller } from './ledger.js'

/** The share of a range past which Keywright warns. */
export const WARNING_SHARE = 0.75

/** Keys are decimal strings, so that a report is JSON as it stands. */
export interface CounterStatus {
  readonly name: string
  readonly kind: 'blocks' | 'partitions' | 'application ids'
  readonly partitionSize?: string
  /** The first key that nobody holds. */
  readonly next: string
  readonly max: string
  readonly left: string
  /** From 0 to 1. */
  readonly usedShare: number
  /** Whether so much is used that the column should be widened. */
  readonly low: boolean
}

/** A node whose window has not ended. Its holder may have died since. */
export interface NodeStatus {
  readonly layout: string
  readonly node: number
  /** ISO 8601. */
  readonly reservedUntil: string
  /** How far that lies ahead of the database's clock. */
  readonly aheadMs: number
}

export interface LeaseStatus {
  readonly counters: readonly CounterStatus[]
  readonly nodes: readonly NodeStatus[]
}

/** Lists the counters with their headroom, and the nodes that are leased now. Only reads. */
export function* leaseStatus(ledger: Ledger): Task<LeaseStatus> {
  const { asText, selectBytes, decodeBytes, nowMs } = ledger.dialect
  const counters = yield* ledger.query(sql`
    select ${selectBytes(sql`name`)} as counter, ${asText(sql`next_value`)} as free,
      ${asText(sql`max_value`)} as top, ${asText(sql`partition_size`)} as size
    from ${ledger.name(counterTable)} order by name`)
  const nodes = yield* ledger.query(sql`
    select ${selectBytes(sql`layout`)} as bits, ${asText(sql`node`)} as id,
      ${asText(sql`reserved_until_ms`)} as mark, ${asText(nowMs)} as clock
    from ${ledger.name(nodeTable)} where reserved_until_ms > ${nowMs} order by layout, node`)
  const nameOf = (row: TextRow): string => decodeBytes(row.counter as string)
  const nextApp = BigInt(counters.find((row) => nameOf(row) === APP_COUNTER)?.free ?? 1)
  return {
    counters: counters.map((row) => counterStatus(nameOf(row), row, nextApp)),
    nodes: nodes.map((row) => ({
      layout: decodeBytes(row.bits as string),
      node: Number(row.id),
      reservedUntil: new Date(Number(row.mark)).toISOString(),
      aheadMs: Number(row.mark) - Number(row.clock),
    })),
  }
}

function counterStatus(name: string, row: TextRow, nextApp: bigint): CounterStatus {
  const size = row.size === null ? undefined : integer(row, 'size')
  const top = BigInt(row.top ?? MAX_KEY)
  const next = larger(integer(row, 'free'), nextApp * (size ?? 0n))
  const max = size === undefined ? top : smaller(top, (MAX_APP_ID + 1n) * size - 1n)
  const usedShare = Math.min(1, Number(next - 1n) / Number(max))
  return {
    name,
    kind: name === APP_COUNTER ? 'application ids' : size === undefined ? 'blocks' : 'partitions',
    ...(size === undefined ? {} : { partitionSize: String(size) }),
    next: String(next),
    max: String(max),
    left: String(larger(0n, max - next + 1n)),
    usedShare,
    low: usedShare >= WARNING_SHARE,
  }
}
