import { type DialectName, type Row, type Task, wait } from '@keywright/sql/internal'
import type { Query } from '../database.js'

/** Runs a query that returns rows, without a promise if its driver is synchronous. */
export function* rowsFrom(query: Query, dialect: DialectName): Task<Row[]> {
  return (yield* wait(dialect === 'sqlite' ? query.all() : query.execute())) as Row[]
}
