import type { DialectName } from '@keywright/sql/internal'
import type { ConnectionSettings } from '../loading/loaded-config.js'

interface DrizzleDialect {
  /** The word for the database in Drizzle's modules and functions, as in `pgTable`. */
  readonly family: string
  /** Matches the modules of Drizzle's drivers for the database. */
  readonly driverModules: RegExp
  /** The builder of a 32-bit integer. */
  readonly int: string
  /** Whether every key is declared as an `integer` or a `text`, without options. */
  readonly hasPlainTypes?: boolean
  readonly namesPrimaryKeys?: boolean
  /**
   * How `drizzle-kit push` reads a primary key from the database: with a name, or on its column. It takes any other
   * declaration for a changed key, which it drops and adds again, and may offer to empty the table first.
   */
  readonly keyAsPushed?: (table: string, columns: readonly string[]) => { name?: string; onColumn?: string }
  /** Where tables have schemas: the one of a plain table, and the one of the migrator's record. */
  readonly schemas?: { readonly tables: string; readonly ledger: string }
}

export const DIALECTS: Readonly<Record<DialectName, DrizzleDialect>> = {
  postgres: {
    family: 'pg',
    driverModules: /postgres|pg|neon|xata/,
    int: 'integer',
    namesPrimaryKeys: true,
    keyAsPushed: (table, columns) =>
      columns.length === 1 ? { onColumn: columns[0] } : { name: `${table}_pkey` },
    schemas: { tables: 'public', ledger: 'drizzle' },
  },
  mysql: {
    family: 'mysql',
    driverModules: /mysql|planetscale|tidb|singlestore/,
    int: 'int',
    keyAsPushed: (table, columns) => ({ name: [table, ...columns].join('_') }),
  },
  sqlite: {
    family: 'sqlite',
    driverModules: /sqlite|libsql|turso|d1|sql-js/,
    int: 'integer',
    hasPlainTypes: true,
  },
}

/** Any family, in a regular expression. */
export const ANY_FAMILY: string = '(pg|mysql|sqlite)'

/** What drizzle.config.ts says of the schema and its migrations. */
export interface KitLayout {
  readonly dialect?: string | undefined
  readonly schema?: string | readonly string[] | undefined
  readonly out?: string | undefined
  readonly migrations?: { readonly table?: string; readonly schema?: string } | undefined
}

/** The same, with the connection. */
export interface KitSettings extends KitLayout {
  readonly driver?: string
  readonly dbCredentials?: { readonly url?: string; readonly database?: string; readonly ssl?: unknown }
}

const SERVER_SCHEMES: Readonly<Record<string, string>> = { postgresql: 'postgres', mysql: 'mysql' }

/** What drizzle-kit hands to the driver. A `driver` other than PGlite is a service or a device, with no connection. */
export function connectionOf({
  dialect = '',
  driver,
  dbCredentials = {},
}: KitSettings): ConnectionSettings | undefined {
  const { url, database, ssl } = dbCredentials
  const folder = process.cwd()
  if (driver === 'pglite' && url) return { url: url.replace(/^(file:)?/, 'pglite:'), folder }
  if (driver !== undefined) return undefined
  const scheme = SERVER_SCHEMES[dialect]
  if (url && /sqlite|turso/.test(dialect)) return { url: url.replace(/^(?![a-z]{2,}:)/, 'file:'), folder }
  if (url) return { url, options: { ssl }, optionsByDriver: ssl ? { pg: { ssl: tlsForPg(ssl) } } : {} }
  if (!scheme || !database) return undefined
  const pg = { ssl: 'ssl' in dbCredentials ? tlsForPg(ssl) : {} }
  return { scheme, options: dbCredentials, optionsByDriver: { pg } }
}

/** drizzle-kit takes the words of postgres.js for `ssl`, and translates them for pg. */
function tlsForPg(ssl: unknown): unknown {
  if (typeof ssl !== 'string') return ssl
  return ssl === 'verify-full' ? {} : { rejectUnauthorized: !['require', 'prefer', 'allow'].includes(ssl) }
}

/** A value of `dialect`, spelled so that it starts with Keywright's name for the database. */
export const spellDialect = (given: string | undefined): string | undefined =>
  given?.replace('turso', 'sqlite')

/** The values of `driver` for D1 and Durable Objects, and the words for them in Wrangler's configuration. */
export const CLOUDFLARE_DRIVERS: readonly unknown[] = ['d1-http', 'durable-sqlite']
export const CLOUDFLARE_STORAGE: RegExp = /\b(d1_databases|new_sqlite_classes)\b/
