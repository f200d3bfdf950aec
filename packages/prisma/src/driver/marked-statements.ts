/*
 * What the guard does to a statement that carries marks, before it is sent. Anything here that is not as
 * Prisma is known to write it is refused: a check that might not work must not look as if it had.
 */
import { type Dialect, MAX_VERSION } from '@keywright/sql/internal'
import type { SqlQuery } from './adapter-types.js'
import { LOCKING_ROWS, LOCKING_TAKE, type Sighting } from './marks.js'
import { unreadable } from './refusal.js'
import { insertAt, PLACEHOLDER, QUOTED_NAME, unquote, updateOf } from './sql-text.js'

const AND_VERSION = `\\s+AND\\s+(?:${QUOTED_NAME}\\.)?(${QUOTED_NAME})\\.${QUOTED_NAME}\\s*`
/** A check's four conditions, from the first operator on. It captures the table's name or alias. */
const CONDITIONS = new RegExp(
  ['>', '<>', '>=', '<='].map((is) => `${is}\\s*${PLACEHOLDER}`).join(AND_VERSION),
  'gi',
)

const NAME_AND_PLUS = new RegExp(`(${QUOTED_NAME})(\\s*\\+)?`, 'g')

/** As `matchAll`, which would copy the pattern for each statement. */
function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = []
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match)
  return matches
}

/** The statement with the real bounds for each version. `checks` holds no mark that only watches. */
export function withBounds(query: SqlQuery, checks: readonly Sighting[], select: boolean): SqlQuery {
  const args = [...query.args]
  for (const { mark, at } of checks) {
    // Else a stale upsert would find no row, and create a second one.
    const anyVersion = select && (mark.kind === 'upsert' || mark.kind === 'found-row')
    if (anyVersion) args[at + 2] = 0
    args[at + 3] = anyVersion ? MAX_VERSION : (mark.version ?? MAX_VERSION)
  }
  return { ...query, args }
}

/** The table that each check applies to, as the statement names it. */
export function checkedTables(code: string, checks: readonly Sighting[]): string[] {
  const tables = matchesOf(CONDITIONS, code).map((match) => match[1] as string)
  if (tables.length < checks.length) throw unreadable('its conditions on the version')
  return tables
}

/**
 * The clause by which the select before a checked write locks its rows, so that a loser stops there, before
 * any nested write, and so that a snapshot cannot hide the row's version.
 */
export function lockClause({ name }: Dialect, table: string): string {
  // SQLite fails a transaction that writes after another has changed what it read.
  return { sqlite: '', mysql: ' FOR UPDATE', postgres: ` FOR NO KEY UPDATE OF ${table}` }[name]
}

/** Refuses a checked update that is written in an unknown way, or that would leave the version as it is. */
export function assertRaises(code: string, { mark }: Sighting): void {
  const { columns, version } = mark.model
  const names = matchesOf(NAME_AND_PLUS, updateOf(code)?.assignments ?? '')
  const raised = names.map(([, name = '', plus]) => plus && unquote(name))
  if (!raised.includes(columns[version?.field as string])) throw unreadable('where it raises the version')
}

/** Turns a MySQL select whose `take` asks for it into a locking read. */
export function currentRead(query: SqlQuery, code: string): SqlQuery {
  const at = query.args.length - 2
  const rows = Number(query.args[at]) - LOCKING_TAKE
  if (!(rows > 0 && rows <= LOCKING_ROWS) || !/\sLIMIT\s+\?\s+OFFSET\s+\?/i.test(code)) return query
  const sql = insertAt(query.sql, code.length, ' FOR UPDATE')
  return { ...query, sql, args: query.args.with(at, String(rows)) }
}
