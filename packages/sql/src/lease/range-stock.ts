import type { Task } from '../task.js'
import { defaultLabel, newToken, stillIssued, takePartition } from './apps.js'
import { takeBlock } from './blocks.js'
import type { ColumnBounds, CountedColumn } from './column.js'
import type { CounterRange } from './counters.js'
import { publish } from './events.js'
import { type Ledger, larger } from './ledger.js'
import { type BlockSizes, lowWaterOf } from './sizes.js'
import type { Stock } from './stock.js'

/** Ranges of a column's keys, handed out in rising order. */
abstract class RangeStock implements Stock<bigint> {
  readonly stale: boolean = false
  left = 0
  protected readonly column: CountedColumn
  protected lowWater = 0
  readonly #ranges: CounterRange[] = []
  #next = 0n
  #end = 0n
  #highestEnd = 0n

  constructor(column: CountedColumn) {
    this.column = column
  }

  get low(): boolean {
    return this.left <= this.lowWater
  }

  take(): bigint | undefined {
    if (this.#next === this.#end) {
      const range = this.#ranges.shift()
      if (!range) return undefined
      this.#next = range.start
      this.#end = range.end
    }
    this.left--
    return this.#next++
  }

  drop(): void {
    this.#ranges.length = 0
    this.#next = this.#end
    this.left = 0
  }

  abstract lease(ledger: Ledger, need: () => number): Task<void>

  /** Also lies above all that this stock has held, in case the counter was lost. */
  protected *bounds(ledger: Ledger): Task<ColumnBounds> {
    const bounds = yield* this.column.bounds(ledger)
    return { ...bounds, min: larger(bounds.min, this.#highestEnd) }
  }

  protected add(range: CounterRange, max: bigint): void {
    this.#ranges.push(range)
    this.#highestEnd = range.end
    this.left += Number(range.end - range.start)
    this.column.watch(range.end, max)
  }
}

/** The stock of `hilo()` and `pooled()`, which differ only in their sizes. */
export class BlockStock extends RangeStock {
  readonly #sizes: BlockSizes

  constructor(column: CountedColumn, sizes: BlockSizes) {
    super(column)
    this.#sizes = sizes
  }

  *lease(ledger: Ledger, need: () => number): Task<void> {
    const bounds = yield* this.bounds(ledger)
    const missing = Math.max(need() - this.left, 0)
    const { count, lowWater } = ledger.inTransaction
      ? { count: missing, lowWater: 0 }
      : this.#sizes(missing, this.left, Number(bounds.max))
    const ranges = yield* takeBlock(ledger, this.column, bounds, Math.max(count, 1))
    for (const range of ranges) this.add(range, bounds.max)
    // Where less came than was asked for, asking again at once would not help.
    this.lowWater = Math.min(lowWater, this.left - 1)
    for (const range of ranges) publish({ type: 'block', name: this.column.name, ...range })
  }
}

/** The stock of `partitioned()`. */
export class PartitionStock extends RangeStock {
  readonly #size: number
  readonly #token: bigint = newToken()
  #appId = 0

  constructor(column: CountedColumn, size: number) {
    super(column)
    this.#size = size
    this.lowWater = lowWaterOf(size)
  }

  *lease(ledger: Ledger): Task<void> {
    const bounds = yield* this.bounds(ledger)
    this.column.refuseGenerator(bounds)
    const partition = yield* takePartition(ledger, bounds, this.#size, defaultLabel(), this.#token)
    this.#appId = partition.appId
    this.add(partition, bounds.max)
    publish({ type: 'partition', name: this.column.name, ...partition })
  }

  /** A rollback that spares the newest partition spares those before it too. */
  confirm(ledger: Ledger): Task<boolean> {
    return stillIssued(ledger, this.#appId, this.#token)
  }
}
