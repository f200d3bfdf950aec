import type { Awaitable, Row } from '@keywright/sql/internal'
import type { Column, SQL, Table } from 'drizzle-orm'
import type { Prepared, Values } from './hooks/prepared.js'

/** The methods that Drizzle's query builders share in all dialects, as far as the adapter calls them. */
export interface Query {
  values(rows: readonly Row[]): Query
  set(values: Row): Query
  from(source: Table | SQL): Query
  where(condition: SQL | undefined): Query
  groupBy(column: Column): Query
  orderBy(order: SQL): Query
  limit(count: number): Query
  /** Not on MySQL. */
  returning(fields: Record<string, Column | SQL>): Query
  /** Not on SQLite. */
  for(strength: 'update'): Query
  $withCache?(use: false): Query
  /** Not on MySQL. */
  onConflictDoUpdate(update: { target: Column; set: Row }): Query
  onDuplicateKeyUpdate?(update: { set: Row }): Query
  toSQL(): unknown
  prepare(): Prepared
  /** What `db.batch` calls. */
  _prepare(): Prepared
  execute(values?: Values): Promise<unknown>
  /** SQLite only, where it answers at once on a synchronous driver. */
  all(values?: Values): Awaitable<unknown>
  /** SQLite only. */
  run(): Awaitable<unknown>
}

/** A Drizzle database or transaction of any dialect. */
export interface DrizzleDb {
  readonly $client?: unknown
  readonly $primary?: DrizzleDb
  readonly $replicas?: readonly DrizzleDb[]
  select(fields?: Record<string, Column | SQL>): Query
  insert(table: Table): Query
  update(table: Table): Query
  delete(table: Table): Query
  transaction<T>(work: (tx: DrizzleDb) => Awaitable<T>, config?: object): Awaitable<T>
  /** Only on a driver that `batches`. */
  batch(queries: readonly Query[]): PromiseLike<unknown[]>
  /** Not on SQLite. */
  execute(statement: SQL): PromiseLike<unknown>
  /** SQLite only. */
  all(statement: SQL): Awaitable<unknown>
  /** SQLite only. */
  run(statement: SQL): Awaitable<unknown>
}
