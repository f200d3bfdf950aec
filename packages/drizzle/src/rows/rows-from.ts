import { type DialectName, type Row, type Task, wait } from '@keywright/sql/internal'
import type { Query } from '../database.js'

/** Runs a query that returns rows, without a promise if its driver is synchronous. */
export function* rowsFrom(query: Query, dialect: DialectName, values?: Row): Task<Row[]> {
  return (yield* wait(dialect === 'sqlite' ? query.all(values) : query.execute(values))) as Row[]
}

export function uncached(query: Query): Query {
  return query.$withCache?.(false) ?? query
}
