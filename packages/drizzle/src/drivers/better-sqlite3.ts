import { sessionOf } from '../hooks/database.js'
import type { DrizzleDriver } from './driver.js'

interface BetterSqliteStatement {
  readonly reader: boolean
  safeIntegers(on: boolean): BetterSqliteStatement
  all(...values: unknown[]): object[]
  get(...values: unknown[]): object | undefined
}

interface BetterSqliteClient {
  readonly inTransaction: boolean
  prepare(text: string): BetterSqliteStatement
  transaction(work: unknown): unknown
}

export function betterSqlite3(client: object): DrizzleDriver {
  const own = client as BetterSqliteClient
  return {
    dialect: 'sqlite',
    beside: 'joins',
    transactionOpen: () => own.inTransaction,
    keepIntegersExact: (db) => {
      const session = sessionOf(db)
      const [one] = Object.values(own.prepare('select 1').get() ?? {})
      if (session.client === own && typeof one === 'number') session.client = exactClient(own)
    },
  }
}

/**
 * Returns an integer as a bigint only where a number would round it. The driver's own switch would make
 * bigints of all, which Drizzle's integer and timestamp columns do not expect.
 */
function exactClient(client: BetterSqliteClient): Omit<BetterSqliteClient, 'inTransaction'> {
  return {
    transaction: (work) => client.transaction(work),
    prepare: (text) => {
      const statement = client.prepare(text)
      if (!statement.reader) return statement
      const { all, get, safeIntegers } = statement.safeIntegers(true)
      statement.all = (...values) => all.apply(statement, values).map(narrow)
      statement.get = (...values) => narrow(get.apply(statement, values))
      // Drizzle 1 asks for bigints itself where its columns expect them.
      statement.safeIntegers = (on) => safeIntegers.call(Object.assign(statement, { all, get }), on)
      return statement
    },
  }
}

function narrow<Row extends object | undefined>(row: Row): Row {
  const cells = (row ?? {}) as Record<string | number, unknown>
  for (const name of Array.isArray(row) ? row.keys() : Object.keys(cells)) {
    const value = cells[name]
    if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) cells[name] = Number(value)
  }
  return row
}
