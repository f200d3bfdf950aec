import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { Connection } from '../connection.js'
import type { Dialect } from '../dialect/dialect.js'
import { join, type Statement, sql } from '../statement.js'
import { type Task, wait } from '../task.js'

/** Values of a field that begin alike, or that a language sorts in a place of its own. */
const SAMPLES: readonly string[] = ['a', 'aa', 'ab', 'a.2d', 'z']

/** Whether a strategy's keys have leading fields that `prefix` can select by. */
export function hasPrefixRanges(strategy: Strategy): boolean {
  const { source } = definitionOf(strategy)
  return source.kind === 'derived' && Boolean(source.separators?.().length)
}

/** Asks the database whether, under this collation, a `prefix` range holds exactly the keys that begin so. */
export function* findsPrefixes(
  dialect: Dialect,
  connection: Connection,
  strategy: Strategy,
  collation: string,
): Task<boolean> {
  const { source } = definitionOf(strategy)
  const { collated } = dialect
  if (source.kind !== 'derived' || !source.rangeFrom || !collated) return true
  const conditions: Statement[] = []
  for (const separator of new Set(source.separators?.())) {
    const { start, end } = source.rangeFrom(`a${separator}`)
    for (const key of SAMPLES.flatMap((first) => SAMPLES.map((second) => first + separator + second))) {
      const inRange = sql`(${collated(key, collation)} >= ${start} and ${collated(key, collation)} < ${end})`
      conditions.push(key.startsWith(start) ? inRange : sql`not ${inRange}`)
    }
  }
  const [row] = yield* wait(
    connection.query(sql`select case when ${join(conditions, ' and ')} then 'yes' else 'no' end as exact`),
  )
  return row?.exact === 'yes'
}
