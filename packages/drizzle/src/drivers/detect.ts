import { KeywrightError } from '@keywright/core'
import type { DialectName } from '@keywright/sql/internal'
import type { DrizzleDb } from '../database.js'
import { isSynchronous, kindsOf, sqlBuilderOf } from '../hooks/database.js'
import { betterSqlite3 } from './better-sqlite3.js'
import { bunSql } from './bun-sql.js'
import type { DrizzleDriver } from './driver.js'
import { durableObject } from './durable-object.js'
import { libsql } from './libsql.js'
import { mysql2 } from './mysql2.js'
import { nodePostgres } from './node-postgres.js'
import { pglite } from './pglite.js'
import { postgresJs } from './postgres-js.js'

type DriverOf = (client: object, dialect: DialectName) => DrizzleDriver | undefined

const DRIVERS: Readonly<Record<string, DriverOf>> = {
  NodePgDatabase: nodePostgres,
  NeonServerlessDatabase: nodePostgres,
  PostgresJsDatabase: postgresJs,
  PgliteDatabase: pglite,
  MySql2Database: mysql2,
  BetterSQLite3Database: betterSqlite3,
  LibSQLDatabase: libsql,
  BunSQLDatabase: bunSql,
  BunMySqlDatabase: bunSql,
  // In Drizzle 0.45 this names bun:sqlite instead, whose client `bunSql` does not take.
  BunSQLiteDatabase: bunSql,
  DrizzleSqliteDODatabase: durableObject,
}

/** These send each statement as a request of its own, so none can join another caller's transaction. */
const STATELESS: Readonly<Record<string, Partial<DrizzleDriver>>> = {
  NeonHttpDatabase: { batches: true, lacksTransactions: true },
  PlanetScaleDatabase: {},
  TiDBServerlessDatabase: {},
  D1Database: {
    batches: true,
    lacksTransactions: true,
    private: true,
    parametersPerStatement: 100,
    roundsIntegers: true,
  },
}

/** What is known of some other drivers. */
const TRAITS: Readonly<Record<string, Partial<DrizzleDriver>>> = {
  BunSQLiteDatabase: { exactIntegersBy: 'Open the database with { safeIntegers: true }' },
  SQLiteBunDatabase: { exactIntegersBy: 'Open the database with { safeIntegers: true }' },
}

export function isTransaction(value: unknown): value is DrizzleDb {
  return kindsOf(value).some((kind) => kind.endsWith('Transaction'))
}

/** The database that takes the writes. `what` names the argument in the error. */
export function primaryOf(value: unknown, what: string): DrizzleDb {
  const { $primary, $replicas } = (value ?? {}) as Partial<DrizzleDb>
  if ($primary && !$replicas) {
    throw new KeywrightError(
      'UNSUPPORTED',
      'This release of Drizzle hides its replicas, whose reads Keywright must adapt. Upgrade drizzle-orm, or pass Object.assign(withReplicas(primary, replicas), { $replicas: replicas }).',
    )
  }
  const db = $primary ?? value
  if (kindsOf(db).some((kind) => kind.endsWith('Database')) && !isTransaction(db)) return db as DrizzleDb
  throw new KeywrightError(
    'INVALID_OPTION',
    `${what} must be the database that drizzle() returns, not its client or a transaction.`,
  )
}

export function driverOf(db: DrizzleDb): DrizzleDriver {
  const [kind = ''] = kindsOf(db)
  const client = db.$client as Record<string, unknown> | undefined
  const dialect = dialectOf(db)
  const known = client && DRIVERS[kind]?.(client, dialect)
  if (known) return known
  if (STATELESS[kind]) return { dialect, beside: 'apart', ...STATELESS[kind] }
  // The first is the name in bun:sqlite, and the second in node:sqlite.
  const flag = ['inTransaction', 'isTransaction'].find((name) => typeof client?.[name] === 'boolean')
  if (isSynchronous(db) && flag) {
    return { dialect, beside: 'joins', transactionOpen: () => client?.[flag] === true, ...TRAITS[kind] }
  }
  return { dialect, beside: 'unknown', private: true, ...TRAITS[kind] }
}

function dialectOf(db: DrizzleDb): DialectName {
  const kinds = kindsOf(sqlBuilderOf(db))
  if (kinds.includes('PgDialect')) return 'postgres'
  if (kinds.includes('MySqlDialect')) return 'mysql'
  if (kinds.includes('SQLiteDialect')) return 'sqlite'
  throw new KeywrightError(
    'UNSUPPORTED',
    `Keywright works with Drizzle's PostgreSQL, MySQL and SQLite dialects, not with ${kinds[0]}.`,
  )
}
