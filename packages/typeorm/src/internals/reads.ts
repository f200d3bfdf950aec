import type { DataSource, Driver, ObjectLiteral, QueryRunner } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { around, firstTime } from './around.js'
import { rereadLargeIntegers, usesSqlite3 } from './sqlite3.js'

type ConvertValue = (value: unknown) => unknown

const CONVERT: unique symbol = Symbol.for('keywright.typeorm.convert')

/**
 * Converts a column's values wherever TypeORM takes them from a result. A transformer would miss
 * relation ids, which `save` compares to find the links to add and remove.
 */
export function convertReads(driver: Driver, column: TypeOrmColumn, convert: ConvertValue): void {
  Object.defineProperty(column, CONVERT, { value: convert })
  around(
    column,
    'createValueMap',
    (_, proceed: (value: unknown, byName?: boolean) => ObjectLiteral, value, byName) =>
      proceed(convert(value), byName),
  )
  // TypeORM 0.3 pairs separately loaded relations by raw values.
  around(
    column,
    'compareEntityValue',
    (_, proceed: (entity: object, value: unknown) => boolean, entity, value) =>
      proceed(entity, convert(value)),
  )
  if (!firstTime(driver, 'hydration')) return
  around(
    driver,
    'prepareHydratedValue',
    (_, proceed: (value: unknown, of: TypeOrmColumn) => unknown, value, of) => {
      const own = (of as { [CONVERT]?: ConvertValue })[CONVERT]
      return own ? own(value) : proceed(value, of)
    },
  )
}

interface SqliteStatement {
  readonly reader: boolean
  safeIntegers(on: boolean): SqliteStatement
  all(...parameters: unknown[]): ObjectLiteral[]
}

/** better-sqlite3 rounds integers past 2^53 unless it returns all of them as `bigint`. */
export function readIntegersExactly(dataSource: DataSource): void {
  const { driver } = dataSource
  if (usesSqlite3(dataSource)) rereadLargeIntegers(dataSource)
  if (driver.options.type !== 'better-sqlite3' || !firstTime(driver, 'integers')) return
  around(driver, 'createQueryRunner', (_, proceed: (mode: string) => QueryRunner, mode) => {
    const runner = proceed(mode)
    if (!firstTime(runner, 'integers')) return runner
    around(runner, 'getStmt', async (_, prepare: (sql: string) => Promise<SqliteStatement>, sql) => {
      const statement = await prepare(sql)
      if (statement.reader && firstTime(statement, 'integers')) {
        around(statement.safeIntegers(true), 'all', (_, all: SqliteStatement['all'], ...parameters) =>
          withoutBigints(all(...parameters)),
        )
      }
      return statement
    })
    return runner
  })
}

/** Makes each `bigint` a number where that is exact, and a decimal string otherwise. */
export function withoutBigints(rows: ObjectLiteral[]): ObjectLiteral[] {
  for (const row of rows) {
    for (const name in row) {
      if (typeof row[name] !== 'bigint') continue
      const number = Number(row[name])
      row[name] = Number.isSafeInteger(number) ? number : String(row[name])
    }
  }
  return rows
}
