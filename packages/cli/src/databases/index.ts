// The registry of databases.
import type { DialectName } from '@keywright/sql/internal'
import type { DriverRounding } from '../doctor/rounding.js'
import type { FileConnector, ServerConnector } from './connector.js'
import { mysql } from './mysql/index.js'
import { pglite, postgres } from './postgres/index.js'
import { sqlite } from './sqlite/index.js'

export const SERVERS: readonly ServerConnector[] = [postgres, mysql]
export const FILES: readonly FileConnector[] = [sqlite, pglite]

/** Matches every file that can hold a setting of a driver that rounds. */
export const DRIVER_CODE: RegExp =
  /TypeParser|parseInt8|BigNumbers|bigIntAsNumber|mysql2|libsql|better-sqlite3/i

/** How each database's drivers can be set to round. These read source, so they are only loaded for doctor. */
export const ROUNDING: Readonly<Record<DialectName, () => Promise<DriverRounding>>> = {
  postgres: () => import('./postgres/rounding.js'),
  mysql: () => import('./mysql/rounding.js'),
  sqlite: () => import('./sqlite/rounding.js'),
}

/** The sentences that list the databases. */
export const DATABASE_HELP = {
  url: "postgres://, mysql:// or file: (default: the ORM's, else DATABASE_URL)",
  example: 'postgres://reader@localhost/shop',
  schemes: 'postgres://, mysql://, file: or pglite:',
  missing:
    "No database is given. Pass --url postgres://user@host/database (or mysql://, or file:./app.db), or set DATABASE_URL to such a URL in the environment or in .env, or name the ORM's configuration with --config.",
  online: 'PostgreSQL, MySQL, MariaDB: change the keys while the application keeps writing',
  replica: 'online, on MySQL and MariaDB: a replica for --max-lag to watch; may be repeated',
} as const

/** The schemes of services that stand between a client and its database. */
export const SERVICE_SCHEMES: readonly string[] = ['libsql']
