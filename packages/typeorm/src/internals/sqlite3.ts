import { KeywrightError } from '@keywright/core'
import { dialects } from '@keywright/sql/internal'
import type { DataSource, ObjectLiteral, QueryRunner } from 'typeorm'
import { around, firstTime } from './around.js'

type Done = (this: unknown, error: Error | null, rows?: ObjectLiteral[]) => void
type All = (sql: string, parameters: unknown, done: Done) => unknown

const READ = /^\s*(select\b|with\b(?![\s\S]*\breturning\b))/i

/** Whether this is the `sqlite3` driver, which only TypeORM 0.3 has. */
export function usesSqlite3({ options }: DataSource): boolean {
  return String(options.type) === 'sqlite'
}

/** With this driver, TypeORM counts the changed rows only of a statement that begins in capitals. */
export function counted(sql: string): string {
  return sql.replace(/^\s*(insert|update|delete)\s/i, (_, verb: string) => `${verb.toUpperCase()} `)
}

/**
 * `sqlite3` has no way to return an integer past 2^53 exactly. So a read whose result holds one is sent again
 * with such values as text, and only that second result is used.
 */
export function rereadLargeIntegers({ driver }: DataSource): void {
  if (!firstTime(driver, 'integers')) return
  const hook = (): void => {
    const connection: object | undefined = Reflect.get(driver, 'databaseConnection')
    if (connection && firstTime(connection, 'integers')) around(connection, 'all', allExactly)
  }
  hook()
  around(driver, 'createQueryRunner', (_, proceed: (mode: string) => QueryRunner, mode) => {
    hook()
    return proceed(mode)
  })
}

function allExactly(_: unknown, all: All, ...args: Parameters<All>): unknown {
  const [sql, parameters, done] = args
  if (typeof done !== 'function' || !READ.test(sql)) return all(...args)
  return all(sql, parameters, function (error, rows) {
    if (error || !rows?.some((row) => Object.values(row).some(isRounded))) return done.call(this, error, rows)
    const names = Object.keys(rows[0] as ObjectLiteral)
    all(withText(sql, names), parameters, function (error, exact) {
      // A subquery renames a repeated column, so the second result would hold another column's values.
      const renamed = exact?.[0] && Object.keys(exact[0]).length > names.length
      done.call(this, renamed ? repeatedName() : error, exact)
    })
  })
}

function isRounded(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value)
}

/** Of two columns with one name, the driver keeps the later. */
function withText(sql: string, names: readonly string[]): string {
  const { MAX_SAFE_INTEGER: most } = Number
  const columns = names.map((plain) => {
    const name = dialects.sqlite.quote(plain)
    const large = `typeof(${name}) = 'integer' and ${name} not between -${most} and ${most}`
    return `case when ${large} then cast(${name} as text) else ${name} end as ${name}`
  })
  return `select *, ${columns.join(', ')} from (${sql.replace(/[\s;]+$/, '')}\n)`
}

function repeatedName(): KeywrightError {
  return new KeywrightError(
    'UNSAFE_NUMBER',
    'The sqlite3 driver would round a 64-bit integer in this result. Give each of its columns a name of its own, or use better-sqlite3.',
  )
}
