import type { ColumnSpec } from '@keywright/core/internal'
import type { Interpolation, Statement } from '../statement.js'
import type { OwnColumn } from './own-column.js'

/** MariaDB speaks `mysql`, and PGlite `postgres`. */
export type DialectName = 'postgres' | 'mysql' | 'sqlite'

export interface TableName {
  /** Absent for the connection's default schema. */
  readonly schema?: string | undefined
  readonly name: string
}

/** What differs between databases in the SQL that every feature shares. */
export interface Dialect {
  readonly name: DialectName
  /** Whether a plain read inside a transaction can miss a commit that a write would see. */
  readonly snapshotHidesCommits: boolean
  /** Whether a failed statement makes the rest of its transaction fail too. */
  readonly errorAbortsTransaction: boolean
  /** Whether a column's own counter can go on from the highest key that anyone has inserted. */
  readonly countersFollowKeys: boolean
  /** Whether it can give out the number of a deleted row again. */
  readonly countersCanRepeat: boolean
  /** The database's clock, in Unix milliseconds. */
  readonly nowMs: Statement
  placeholder(position: number): string
  /** A name as an identifier, whatever characters it holds. */
  quote(name: string): string
  /** The default SQL type of a key's column. */
  columnType(column: ColumnSpec): string
  /** The SQL type of a column of Keywright's own tables. */
  ownColumnType(column: OwnColumn): string
  /** What follows the type of a `bytes` column in its definition. */
  readonly bytesCollation?: string
  /** An expression cast to text, for a select list. */
  asText(expression: Interpolation): Statement
  /** A value for a `bytes` column of Keywright's tables, safe under any connection charset. */
  bytes(text: string): Statement
  /** Selects a `bytes` column, for `decodeBytes`. */
  selectBytes(column: Statement): Statement
  decodeBytes(selected: string): string
  /** The clause that makes an insert skip rows that clash with a unique key. `column` is any of its columns. */
  skipDuplicates(column: Statement): Statement
  /** Whether the count of such an insert includes the rows that it skipped. */
  readonly countsSkippedRows: boolean
  /** How many values to give the next three at once: a statement must hold that many of 1,024 bytes. */
  readonly batchSize: number
  /** The condition that a `bytes` column holds one of `values`. */
  bytesIn(column: Statement, values: readonly string[]): Statement
  /** Runs a select of at most one row for each value. Present where the planner may answer `bytesIn` by a scan. */
  selectEach?(values: readonly string[], select: (value: Statement) => Statement): Statement
  /** The source of an insert: pairs for two `bytes` columns, in order, each followed by `rest`. */
  bytesPairs(pairs: readonly (readonly [string, string])[], rest: Statement): Statement
  /** A select by primary key that sees the newest commits in a transaction. Absent unless `snapshotHidesCommits`. */
  selectCurrent?(columns: Statement, table: Statement, where: Statement): Statement
  /** Ends a select, and fails it if its row was deleted after the snapshot. Present where an online change runs two applications side by side. */
  readonly holdRow?: Statement
  /** Makes a transaction the database's one writer. A transaction that reads first cannot wait for that. */
  becomeWriter?(table: Statement): Statement
  /** A true condition that makes its transaction's commit survive a crash, whatever the session has set. */
  readonly flushCommit?: Statement
  /** Takes named locks until the transaction ends, in the order given. Absent where the database has none. */
  lockNames?(names: readonly string[]): Statement
  /** Present where a server can be set to leave each statement uncommitted. `ask` selects `1` or `0` as `autocommit`. */
  readonly autocommit?: { readonly ask: Statement; readonly turnOn: Statement }
  /** Present where a server can be set to ignore the case of table names. `lower` takes and gives a `bytes` value. */
  readonly tableCase?: { readonly isIgnored: Statement; lower(name: Statement): Statement }
  /** Text that compares as a column of this collation does. Present where `ColumnFacts` has collations. */
  collated?(text: string, collation: string): Statement
  /** The statement that makes a text column, which is never null, compare byte by byte. */
  orderByBytes?(table: TableName, column: string, type: string): string
}

export function quoteTable(dialect: Dialect, { schema, name }: TableName): string {
  return schema === undefined ? dialect.quote(name) : `${dialect.quote(schema)}.${dialect.quote(name)}`
}
