import type { DialectName } from '@keywright/sql/internal'
import type { ConnectionSettings } from '../loading/loaded-config.js'
import type { LiveDataSource } from './data-source.js'

interface TypeOrmDialect {
  /** A `type` of data source for the database. */
  readonly driver: string
  /** The spelling of a 32-bit integer in an entity. */
  readonly int: string
  /** Whether TypeORM takes a column of `int` for another type than that, so that SQL needs the same spelling. */
  readonly comparesSpelling?: boolean
  /** Whether a `bigint` is read as a number, and not as a string. */
  readonly readsBigintAsNumber?: boolean
  /** Whether each schema change commits at once, so that a migration gains nothing from a transaction. */
  readonly commitsSchemaChanges?: boolean
}

export const DIALECTS: Readonly<Record<DialectName, TypeOrmDialect>> = {
  postgres: { driver: 'postgres', int: 'integer' },
  mysql: { driver: 'mysql', int: 'int', commitsSchemaChanges: true },
  sqlite: { driver: 'better-sqlite3', int: 'integer', comparesSpelling: true, readsBigintAsNumber: true },
}

/** What TypeORM hands to the driver. Absent for another kind of database, and where the options name none. */
export function connectionOf({ options, driver }: LiveDataSource): ConnectionSettings | undefined {
  const credentials = options.replication?.master ?? options
  const { url, host, port, username, password, database, ssl } = credentials
  if (/sqlite/.test(options.type))
    return database ? { url: `file:${database}`, folder: process.cwd() } : undefined
  if (/^(mysql|mariadb)$/.test(options.type)) {
    const given = driver.createConnectionOptions(options, credentials)
    return given.database ? { scheme: 'mysql', options: given, driver: 'mysql2/promise' } : undefined
  }
  if (options.type !== 'postgres') return undefined
  const { connectionString = url, ...extra } = options.extra ?? {}
  const given = { host, port, user: username, password, database, ssl, ...extra }
  if (!connectionString && !given.database && !process.env.PGDATABASE) return undefined
  return { scheme: 'postgres', url: (connectionString as string) || undefined, options: given, driver: 'pg' }
}

export function schemaOf({ options }: LiveDataSource): string | undefined {
  return (options.type === 'postgres' && options.schema) || undefined
}
