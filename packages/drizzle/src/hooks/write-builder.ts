import type { Row } from '@keywright/sql/internal'
import { merged, shallowCopy } from '@keywright/sql/internal'
import { type Column, fillPlaceholders, is, Param, Placeholder, SQL, sql, type Table } from 'drizzle-orm'
import { npmVersion } from 'drizzle-orm/version'
import { chunksOf } from './chunks.js'
import type { Prepared, Values } from './prepared.js'

/** The argument of `onConflictDoUpdate` or `onDuplicateKeyUpdate`. */
export interface ConflictUpdate {
  readonly set: Row
  readonly target?: Column | Column[] | undefined
  readonly targetWhere?: SQL | undefined
  readonly setWhere?: SQL | undefined
  readonly where?: SQL | undefined
}

/** Where an insert's settings keep those arguments. Drizzle itself keeps only their SQL. */
export const CONFLICT_UPDATES: unique symbol = Symbol.for('keywright.drizzle.conflict-updates')

/** The settings of Drizzle's insert and update builders. */
export interface WriteConfig {
  readonly table: Table
  readonly returning?: unknown
  readonly withList?: readonly unknown[] | undefined
  /** An insert's rows, or its query if `select` is set. */
  readonly values?: unknown
  readonly select?: boolean | undefined
  readonly columnList?: readonly string[] | undefined
  readonly onConflict?: unknown
  readonly ignore?: boolean | undefined
  [CONFLICT_UPDATES]?: readonly ConflictUpdate[] | undefined
  readonly set?: Row
  readonly where?: SQL | undefined
  readonly from?: unknown
}

/** Where a statement runs: Drizzle's session, and the SQL builder that all sessions of a database share. */
export interface WriteSession {
  readonly session: object
  readonly dialect: object
}

export interface WriteBuilder extends WriteSession {
  readonly config: WriteConfig
  returning(fields: Record<string, SQL>): WriteBuilder
}

/** Drizzle's own way to prepare a builder. A `variant` is another statement, and so needs another name. */
export type Prepare = (builder: WriteBuilder, variant?: string) => Prepared

const WRAPS_CELLS: boolean = npmVersion.startsWith('0.')

const SETTLED: unique symbol = Symbol.for('keywright.drizzle.settled')

/** Marks a builder that Keywright has made or rewritten, so that the hooks leave it alone. */
export function settled<Builder extends object>(builder: Builder): Builder {
  ;(builder as { [SETTLED]?: true })[SETTLED] = true
  return builder
}

export function isSettled(builder: object): boolean {
  return SETTLED in builder
}

/** A copy with other settings. The application's builder stays as it is, as it may run again. */
export function rewritten(
  builder: WriteBuilder,
  changes: Partial<WriteConfig>,
  session: object = builder.session,
): WriteBuilder {
  const copy: { session: object; config: WriteConfig } & WriteBuilder = shallowCopy(builder)
  copy.session = session
  copy.config = merged(builder.config, changes)
  return settled(copy)
}

/** An insert's rows. A cell is a value, a placeholder or SQL, and Drizzle 0.45 wraps the first two. */
export function rowsOfInsert({ values, select }: WriteConfig): readonly Row[] {
  return select ? [] : (values as readonly Row[])
}

/** A cell that both versions of Drizzle take, for a value or a placeholder. */
export function cellOf(value: unknown, column: Column): SQL {
  return new SQL([sql.param(value, column)])
}

/** The same for a row of an insert, where Drizzle 0.45 is quicker with a parameter that stands alone. */
export function insertedCellOf(value: unknown, column: Column): unknown {
  return WRAPS_CELLS ? new Param(value, column) : cellOf(value, column)
}

/** The value, placeholder or expression in a cell. */
export function contentOf(cell: unknown): unknown {
  const inner = is(cell, SQL) && cell.queryChunks.length === 1 ? cell.queryChunks[0] : cell
  return is(inner, Param) ? inner.value : cell
}

/** The content of a cell in one run of its statement. */
export function valueIn(cell: unknown, values: Values): unknown {
  const content = contentOf(cell)
  return is(content, Placeholder) ? fillPlaceholders([content], values)[0] : content
}

/** Whether a cell holds a value or a placeholder, and neither an expression nor nothing. */
export function isPlain(cell: unknown): boolean {
  const content = contentOf(cell)
  if (content === undefined || content === null) return false
  return is(content, Placeholder) || typeof (content as { getSQL?: unknown }).getSQL !== 'function'
}

/**
 * The value or placeholder in a version's cell, if it has one. A template that holds nothing else counts too,
 * as that is how a placeholder gets past the types of `set`.
 */
export function versionIn(cell: unknown): unknown {
  if (isPlain(cell)) return cell
  if (!is(cell, SQL)) return undefined
  const [only, more] = chunksOf(cell)
  return only?.kind === 'value' && !more && isPlain(only.value) ? only.value : undefined
}
