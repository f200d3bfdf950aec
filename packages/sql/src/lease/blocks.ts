import { KeywrightError } from '@keywright/core'
import { type Statement, sql } from '../statement.js'
import type { Task } from '../task.js'
import type { ColumnBounds, CountedColumn } from './column.js'
import {
  assertUnpartitioned,
  type CounterRange,
  outOfRange,
  readCounter,
  recordMax,
  takeRange,
} from './counters.js'
import { type CounterExtent, integer, type Ledger, larger } from './ledger.js'
import { seedCounter } from './seed.js'

/** The most values that one statement draws from a sequence. */
const MOST_DRAWN = 10_000
/** The most that one statement draws only to pass them, and the most that all do. */
const PASSED_AT_ONCE = 500_000n
const MOST_PASSED = 50_000_000n

/** Takes at least one and about `count` keys for a column, in rising ranges. */
export function* takeBlock(
  ledger: Ledger,
  column: CountedColumn,
  bounds: ColumnBounds,
  count: number,
): Task<CounterRange[]> {
  if (bounds.generator === undefined || ledger.dialect.name !== 'postgres') {
    column.refuseGenerator(bounds)
    return [yield* takeRange(ledger, bounds, count)]
  }
  const ranges = yield* drawFromSequence(ledger, bounds, bounds.generator, count)
  // Those who come after the sequence is removed start from the counter. If it went before the counter
  // rose, they may hold these keys already.
  const end = (ranges.at(-1) as CounterRange).end
  const [create, raise] = seedCounter(ledger.site, bounds.name, sql`${end}`)
  yield* ledger.execute(create)
  yield* ledger.grant(raise)
  const { generator } = yield* column.facts(ledger)
  return generator === undefined ? [yield* takeRange(ledger, bounds, count)] : ranges
}

function* drawFromSequence(
  ledger: Ledger,
  bounds: ColumnBounds,
  name: string,
  count: number,
): Task<CounterRange[]> {
  const counter = yield* readCounter(ledger, bounds.name)
  assertUnpartitioned(bounds.name, counter)
  yield* recordMax(ledger, bounds, counter)
  const free = larger(bounds.min, counter.next)
  const floor = yield* ledger.history.floorOf(ledger, bounds.name, function* (): Task<CounterExtent> {
    // The column's default draws from the sequence too, without raising the counter.
    const next = larger(free, yield* drawOne(ledger, name))
    return { next, max: bounds.max, blockSize: bounds.blockSize, fromSequence: true }
  })
  const min = larger(free, floor)
  if (min > bounds.max) throw outOfRange(bounds)
  if (floor > free) yield* drawUpTo(ledger, name, floor)
  // A session may hold cached values that others have passed since; a second, long draw gets beyond them.
  for (const size of [Math.min(count, MOST_DRAWN), MOST_DRAWN]) {
    const rows = yield* ledger.query(sql`
      select cast(min(value) as text) as low, cast(max(value) as text) as high
      from (
        select value, value - row_number() over (order by value) as run
        from (
          select ${nextValue(name)} as value
          from generate_series(1, least(${size}, ${bounds.max - min + 1n}))
        ) as drawn
        where value between ${min} and ${bounds.max}
      ) as runs
      group by run order by min(value)`)
    if (rows.length > 0)
      return rows.map((row) => ({ start: integer(row, 'low'), end: integer(row, 'high') + 1n }))
  }
  throw new KeywrightError(
    'UNSUPPORTED',
    `The sequence ${name} gives no keys from ${min} to ${bounds.max}, where "${bounds.name}" has room. Move it there with setval, or remove it with "keywright generate adopt".`,
  )
}

/** Moves a sequence on by drawing from it. `setval` needs another grant, and could set it back in a race. */
function* drawUpTo(ledger: Ledger, name: string, floor: bigint): Task<void> {
  const gap = floor - (yield* drawOne(ledger, name))
  if (gap > MOST_PASSED) return
  for (let passed = 0n; passed < gap; passed += PASSED_AT_ONCE) {
    const arrived = yield* ledger.query(sql`
      select 'yes' as arrived from generate_series(1, ${PASSED_AT_ONCE})
      where ${nextValue(name)} >= ${floor - 1n} limit 1`)
    if (arrived.length > 0) return
  }
}

function* drawOne(ledger: Ledger, name: string): Task<bigint> {
  const [row] = yield* ledger.query(sql`select cast(${nextValue(name)} as text) as value`)
  return BigInt(row?.value as string)
}

function nextValue(sequence: string): Statement {
  return sql`nextval(cast(cast(${sequence} as text) as regclass))`
}
