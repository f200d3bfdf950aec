import { KeywrightError } from '@keywright/core'
import { type DialectName, isMissing, type Statement, type TextRow } from '@keywright/sql/internal'

type ResultFields = Readonly<Record<string, unknown>>

/** mysql2 answers `[result, fields]`. Bun answers with the rows, and puts its counts on that array. */
export function unwrap(result: unknown, dialect: DialectName): ResultFields {
  const isPair = dialect === 'mysql' && Array.isArray(result) && !('affectedRows' in result)
  return ((isPair ? result[0] : result) ?? {}) as ResultFields
}

export function rowsOf(result: unknown, dialect: DialectName, statement: Statement): readonly TextRow[] {
  const answer = unwrap(result, dialect)
  const rows = Array.isArray(answer) ? answer : answer.rows
  if (!Array.isArray(rows)) throw unreadable('rows')
  if (!Array.isArray(rows[0])) return rows
  // A proxy driver answers with arrays.
  const names = aliasesIn(statement)
  if (names.length !== rows[0].length) throw unreadable('rows by column name')
  return rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])))
}

/** The names of a statement's columns. Our statements give each one an alias. */
function aliasesIn({ chunks }: Statement): string[] {
  let text = chunks.join(' ')
  while (/\([^()]*\)/.test(text)) text = text.replace(/\([^()]*\)/g, '')
  const [list = ''] = text.slice(text.search(/\b(select|returning)\b/)).split(/\bfrom\b/)
  return Array.from(list.matchAll(/\bas\s+\W?(\w+)/g), ([, name]) => name as string)
}

const COUNTS: readonly string[] = ['affectedRows', 'rowCount', 'rowsAffected', 'changes', 'count']

/** The object in a result that holds its count, and the count's name, which differs by driver. */
function countIn(result: unknown, dialect: DialectName): [Record<string, unknown>, string] | undefined {
  const answer = unwrap(result, dialect)
  return countAmong(answer) ?? countAmong((answer.meta ?? {}) as ResultFields)
}

function countAmong(fields: ResultFields): [Record<string, unknown>, string] | undefined {
  // Bun leaves null in the name that it does not use, and pg counts a statement such as `savepoint` as null.
  const name = COUNTS.find((name) => !isMissing(fields[name])) ?? COUNTS.find((name) => fields[name] === null)
  return name === undefined ? undefined : [fields, name]
}

/** The number of rows that a statement changed. */
export function countOf(result: unknown, dialect: DialectName): number {
  const count = countIn(result, dialect)
  if (count) return Number(count[0][count[1]])
  throw unreadable('a count of the changed rows')
}

/** One result for several inserts. MySQL reports the first key that it made, and SQLite the last. */
export function withTotalCount(results: readonly unknown[], dialect: DialectName): unknown {
  const result = results.at(dialect === 'mysql' ? 0 : -1)
  const count = countIn(result, dialect)
  if (count) count[0][count[1]] = results.reduce<number>((sum, each) => sum + countOf(each, dialect), 0)
  return result
}

function unreadable(what: string): KeywrightError {
  return new KeywrightError(
    'UNSUPPORTED',
    `This Drizzle driver did not answer with ${what}. Use node-postgres, postgres.js, PGlite, mysql2, better-sqlite3 or libsql.`,
  )
}
