import { raw, type Statement, sql } from '../statement.js'
import { type Dialect, quoteTable } from './dialect.js'
import { standard } from './standard.js'

export const postgres: Dialect = {
  ...standard,
  name: 'postgres',
  errorAbortsTransaction: true,
  countersFollowKeys: false,
  countersCanRepeat: false,
  nowMs: sql`cast(floor(extract(epoch from clock_timestamp()) * 1000) as bigint)`,
  // Faster than a language's order, and no upgrade of the system's locales can corrupt an index in it.
  bytesCollation: 'collate "C"',
  placeholder: (position) => `$${position}`,
  columnType: (column) =>
    column.kind === 'text'
      ? `varchar(${column.length})`
      : { uuid: 'uuid', int64: 'bigint', int32: 'integer' }[column.kind],
  batchSize: 10_000,
  bytesIn: (column, values) => sql`${column} = any(array(select ${elements(values)}))`,
  // The limit keeps the planner from turning the look-ups into a join, which old statistics make quadratic.
  selectEach: (values, select) =>
    sql`select hit.* from ${elements(values)} as wanted, lateral (${select(sql`wanted`)} limit 1) as hit`,
  bytesPairs: (pairs, rest) =>
    sql`select ${elements(pairs.map((pair) => pair[0]))}, ${elements(pairs.map((pair) => pair[1]))}, ${rest}`,
  // Not `on`, which could wait for a standby that the application has chosen not to wait for.
  flushCommit: sql`case when current_setting('synchronous_commit') = 'off'
    then set_config('synchronous_commit', 'local', true) is not null else true end`,
  holdRow: sql`for key share`,
  lockNames: (names) => sql`
    select cast(pg_advisory_xact_lock(hashtextextended(name, 0)) as text) as locked from ${elements(names)} as name`,
  collated: (text, collation) => sql`cast(${text} as text) collate ${raw(collation)}`,
  orderByBytes: (table, column, type) =>
    `alter table ${quoteTable(postgres, table)} alter column ${postgres.quote(column)} type ${type} collate "C";`,
}

/** A set of strings from one parameter. The cast to text keeps drivers from encoding the JSON again. */
function elements(values: readonly string[]): Statement {
  return sql`json_array_elements_text(cast(cast(${JSON.stringify(values)} as text) as json))`
}
