import { Buffer } from 'node:buffer'
import { KeywrightError } from '@keywright/core'
import type { TextRow } from '../connection.js'
import { sql } from '../statement.js'
import { COUNTER_NAME_BYTES, counterTable } from '../tables/leases.js'
import { type Task, wait } from '../task.js'
import { integer, type Ledger, larger, smaller } from './ledger.js'
import { createCounter } from './seed.js'

/** The keys from `start` up to, but without, `end`. */
export interface CounterRange {
  readonly start: bigint
  readonly end: bigint
}

/** A counter, and the keys that its user can take. Both ends are included. */
export interface Bounds {
  readonly name: string
  readonly min: bigint
  readonly max: bigint
  /** The size of its blocks, if the strategy names one. */
  readonly blockSize?: number | undefined
}

export interface Counter {
  readonly next: bigint
  /** The limit of its column, as last recorded. */
  readonly max: bigint | undefined
  readonly partitionSize: bigint | undefined
}

/** One below the largest 64-bit integer, so that the end of the last range can be stored. */
export const MAX_KEY: bigint = 2n ** 63n - 2n

/** Reads a counter, which is made if it is missing. A transaction also locks it. */
export function* readCounter(ledger: Ledger, name: string): Task<Counter> {
  if (Buffer.byteLength(name) > COUNTER_NAME_BYTES) {
    throw new KeywrightError(
      'INVALID_OPTION',
      `A counter's name has at most ${COUNTER_NAME_BYTES} bytes. Give the strategy a shorter name.`,
    )
  }
  const { dialect } = ledger
  const counters = ledger.name(counterTable)
  const select = sql`
    select ${dialect.asText(sql`next_value`)} as free, ${dialect.asText(sql`max_value`)} as top,
      ${dialect.asText(sql`partition_size`)} as size
    from ${counters} where name = ${dialect.bytes(name)}`
  const row = yield* ledger.race(function* (): Task<TextRow | undefined> {
    // The first read takes no lock: on MySQL, locking a missing row deadlocks with a rival's insert.
    const [seen] = yield* ledger.query(select)
    if (!seen) yield* ledger.execute(createCounter(dialect, counters, name))
    const locks = ledger.inTransaction && dialect.name !== 'sqlite'
    return locks ? (yield* ledger.query(sql`${select} for update`))[0] : seen
  })
  const optional = (column: string): bigint | undefined =>
    row[column] === null ? undefined : integer(row, column)
  return { next: integer(row, 'free'), max: optional('top'), partitionSize: optional('size') }
}

/** Takes the next `count` keys of a counter, or as many as are left within its bounds. */
export function takeRange(ledger: Ledger, bounds: Bounds, count: number): Task<CounterRange> {
  const { name, min, max, blockSize } = bounds
  return ledger.race(function* (): Task<CounterRange | undefined> {
    const counter = yield* readCounter(ledger, name)
    assertUnpartitioned(name, counter)
    const next = larger(counter.next, min)
    const floor = yield* ledger.history.floorOf(ledger, name, () => wait({ next, max, blockSize }))
    const start = larger(next, floor)
    if (start > max) throw outOfRange(bounds)
    const end = smaller(start + BigInt(count), max + 1n)
    const changed = yield* ledger.grant(sql`
      update ${ledger.name(counterTable)} set next_value = ${end}, max_value = ${max}
      where name = ${ledger.dialect.bytes(name)} and next_value = ${counter.next} and partition_size is null`)
    return changed === 1 ? { start, end } : undefined
  })
}

/** Gives a counter over to partitions of one size, for good. Returns the first key that no block holds. */
export function claimPartitions(ledger: Ledger, bounds: Bounds, size: bigint): Task<bigint> {
  const { name, max } = bounds
  const counters = ledger.name(counterTable)
  const isNamed = sql`name = ${ledger.dialect.bytes(name)}`
  return ledger.race(function* (): Task<bigint | undefined> {
    const counter = yield* readCounter(ledger, name)
    const { next, partitionSize } = counter
    if (partitionSize === size) {
      // The column was widened. How many application ids may be skipped depends on its room.
      yield* recordMax(ledger, bounds, counter)
      return next
    }
    if (partitionSize !== undefined) {
      throw new KeywrightError(
        'INVALID_OPTION',
        `The counter "${name}" has partitions of ${partitionSize} keys, and those of ${size} would overlap them. Use partitioned({ size: ${partitionSize} }).`,
      )
    }
    yield* ledger.execute(sql`
      update ${counters} set partition_size = ${size}, max_value = ${max}
      where ${isNamed} and partition_size is null`)
    return undefined
  })
}

/** Keeps the column's limit beside its counter, where `status` and `advance` read it. */
export function* recordMax(ledger: Ledger, { name, max }: Bounds, counter: Counter): Task<void> {
  if (counter.max === max) return
  yield* ledger.execute(sql`
    update ${ledger.name(counterTable)} set max_value = ${max} where name = ${ledger.dialect.bytes(name)}`)
}

export function assertUnpartitioned(name: string, { partitionSize }: Counter): void {
  if (partitionSize === undefined) return
  throw new KeywrightError(
    'INVALID_OPTION',
    `The counter "${name}" is divided into partitions, which blocks would overlap. Use partitioned({ size: ${partitionSize} }), or a new name once nobody holds a partition.`,
  )
}

export function outOfRange({ name, max }: Pick<Bounds, 'name' | 'max'>): KeywrightError {
  return new KeywrightError(
    'KEYS_EXHAUSTED',
    `The counter "${name}" has run out of keys: its column holds none above ${max}. Widen an int column with "keywright generate widen", and hold large keys as bigint.`,
  )
}
