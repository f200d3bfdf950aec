import { KeywrightError, type Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { causesOf, type Task } from '@keywright/sql/internal'
import { sql, type Table } from 'drizzle-orm'
import { declaredAs, type KeyDeclaration } from '../columns/declaration.js'
import type { DrizzleDb } from '../database.js'
import { isMock } from '../hooks/database.js'
import { rowsFrom, uncached } from '../rows/rows-from.js'
import { ONE_ROW } from '../syntax.js'
import { driverOf } from './detect.js'

/** The first integer that a JavaScript number cannot hold. */
const BEYOND_NUMBERS = '9007199254740993'

function outgrowsNumbers(strategy: Strategy): boolean {
  const { source } = definitionOf(strategy)
  return 'layout' in source && source.layout.timeShift + source.layout.timeBits > 53
}

/** The keys and references that JavaScript gets with all their 64 bits. */
function wideKeysOf(tables: readonly Table[]): KeyDeclaration[] {
  return tables
    .flatMap((table) => [...declaredAs(table, 'key'), ...declaredAs(table, 'keyRef')])
    .map(({ declaration }) => declaration)
    .filter(({ storage, keyColumn }) => storage === 'int64' && keyColumn.valueType !== 'number')
}

/** Has each database return 64-bit keys exactly, where its driver can be set to. It sends no statement. */
export function keepKeysExact(databases: readonly DrizzleDb[], tables: readonly Table[]): void {
  if (wideKeysOf(tables).length === 0) return
  for (const db of databases) if (!isMock(db)) driverOf(db).keepIntegersExact?.(db)
}

/**
 * If keys start beyond 2^53, tries the database out: else a row would be stored, and could not be read. Throws
 * `UNSAFE_NUMBER`.
 */
export function* assertKeysExact(primary: DrizzleDb, tables: readonly Table[]): Task<void> {
  const large = wideKeysOf(tables).find(({ strategy }) => outgrowsNumbers(strategy))
  if (!large || isMock(primary)) return

  const { roundsIntegers, exactIntegersBy } = driverOf(primary)
  const rounding = roundsIntegers ? {} : yield* tryOut(primary)
  if (!rounding) return
  const { table, column } = large.keyColumn
  const setting = exactIntegersBy ? `${exactIntegersBy}, or use` : 'Use'
  throw new KeywrightError(
    'UNSAFE_NUMBER',
    `This driver cannot return the 64-bit keys of "${table.name}.${column}". ${setting} flake53(), whose keys fit in a number, or keep them as text with { column: 'varchar(20)' }.`,
    rounding,
  )
}

/** Reads a large integer. Gives `undefined` unless that shows the driver to be inexact. */
function* tryOut(db: DrizzleDb): Task<{ cause?: unknown } | undefined> {
  try {
    const query = db.select({ key: sql.raw(BEYOND_NUMBERS).mapWith(String) }).from(ONE_ROW)
    const [row] = yield* rowsFrom(uncached(query), driverOf(db).dialect)
    return row?.key === BEYOND_NUMBERS ? undefined : {}
  } catch (cause) {
    // Some drivers throw rather than round. Else the database may not be up yet, and each read still checks.
    return causesOf(cause).some((link) => link.name === 'RangeError') ? { cause } : undefined
  }
}
