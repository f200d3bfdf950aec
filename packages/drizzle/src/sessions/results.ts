import { KeywrightError } from '@keywright/core'
import type { DialectName, TextRow } from '@keywright/sql/internal'

type Fields = Readonly<Record<string, unknown>>

/** mysql2 answers `[result, fields]`. */
export function unwrap(result: unknown, dialect: DialectName): Fields {
  return ((dialect === 'mysql' && Array.isArray(result) ? result[0] : result) ?? {}) as Fields
}

export function rowsOf(result: unknown, dialect: DialectName): readonly TextRow[] {
  const answer = unwrap(result, dialect)
  const rows = Array.isArray(answer) ? answer : answer.rows
  if (Array.isArray(rows) && !Array.isArray(rows[0])) return rows
  throw unreadable('rows by column name')
}

const COUNTS: readonly string[] = ['affectedRows', 'rowCount', 'rowsAffected', 'changes', 'count']

/** The number of rows that a statement changed, under each driver's name for it. */
export function countOf(result: unknown, dialect: DialectName): number {
  const answer = unwrap(result, dialect)
  for (const fields of [answer, (answer.meta ?? {}) as Fields]) {
    const name = COUNTS.find((name) => fields[name] !== undefined)
    if (name) return Number(fields[name])
  }
  throw unreadable('a count of the changed rows')
}

function unreadable(what: string): KeywrightError {
  return new KeywrightError(
    'UNSUPPORTED',
    `This Drizzle driver did not answer with ${what}. Use node-postgres, postgres.js, PGlite, mysql2, better-sqlite3 or libsql.`,
  )
}
