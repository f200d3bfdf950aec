import type { DialectName } from '@keywright/sql/internal'

/** The adapter of Prisma 6 that takes the place of its Rust engine. */
interface RustSuccessor {
  readonly module: string
  readonly name: string
  /** What the user has to see to after the move. */
  readonly caution: string
  /** The code of its arguments. `url` is code too, and `folder` holds the schema. */
  argumentsFor(site: { url: string; folder: string; quote(text: string): string }): string
}

interface PrismaDialect {
  readonly provider: string
  /** A URL that Prisma accepts, and that leads nowhere. */
  readonly unusedUrl: string
  /** The code that makes the usual driver adapter. */
  readonly adapter: string
  readonly successor: RustSuccessor
  /** Prisma cuts the name of a constraint to this length. */
  readonly nameLimit: number
  /** The kinds of constraint that take no `map` with a name. */
  readonly unnamed: readonly string[]
  /** The SQL types that a scalar gets without a native type. */
  readonly usualTypes: RegExp
  /** Whether a migration opens a transaction. If one fails on PostgreSQL, Prisma says only that it is aborted. */
  readonly transaction: 'inherited' | 'own'
}

const POOL_AND_TLS = "see to the pool's size and to TLS before you deploy"

export const DIALECTS: Readonly<Record<DialectName, PrismaDialect>> = {
  postgres: {
    provider: 'postgresql',
    unusedUrl: 'postgresql://unused.invalid/unused',
    adapter: 'new PrismaPg({ connectionString: process.env.DATABASE_URL })',
    successor: {
      module: '@prisma/adapter-pg',
      name: 'PrismaPg',
      caution: POOL_AND_TLS,
      // The adapter does not read the schema from the URL.
      argumentsFor: ({ url }) =>
        `{ connectionString: ${url} }, { schema: /[?&]schema=([^&]+)/.exec(String(${url}))?.[1] }`,
    },
    nameLimit: 63,
    unnamed: [],
    usualTypes: /^(int|bigint|text)$/,
    transaction: 'inherited',
  },
  mysql: {
    provider: 'mysql',
    unusedUrl: 'mysql://unused.invalid/unused',
    adapter: 'new PrismaMariaDb(settings)',
    successor: {
      module: '@prisma/adapter-mariadb',
      name: 'PrismaMariaDb',
      caution: POOL_AND_TLS,
      // The Rust engine turns TLS on for these options. The driver does not know them, and would send plain text.
      argumentsFor({ url, quote }): string {
        const keepingTls = `.replace(/(?<=[?&])ssl(accept|cert|identity)=/, ${quote('ssl=true&$&')})`
        return `String(${url}).replace(/^mysql:/, ${quote('mariadb:')})${keepingTls}`
      },
    },
    nameLimit: 64,
    unnamed: ['primary'],
    usualTypes: /^(int|bigint)$/,
    transaction: 'own',
  },
  sqlite: {
    provider: 'sqlite',
    unusedUrl: 'file:unused.db',
    adapter: 'new PrismaBetterSqlite3({ url: process.env.DATABASE_URL })',
    successor: {
      module: '@prisma/adapter-better-sqlite3',
      name: 'PrismaBetterSQLite3',
      caution: "if the path is relative, start the application from the package's root",
      // The Rust engine starts a path at the schema, takes options behind it, and stores times as numbers.
      argumentsFor({ url, folder, quote }): string {
        const fromRoot = folder && `.replace(/^file:(?!\\/|\\w:)/, ${quote(`file:${folder}/`)})`
        const path = `String(${url})${fromRoot}.replace(/\\?.*/, ${quote('')})`
        return `{ url: ${path} }, { timestampFormat: ${quote('unixepoch-ms')} }`
      },
    },
    nameLimit: 10_000,
    unnamed: ['primary', 'foreign'],
    usualTypes: /./,
    transaction: 'own',
  },
}

/** By a driver's module: the adapter that depends on it. */
export const DRIVER_HOSTS: Readonly<Record<string, string>> = {
  pg: '@prisma/adapter-pg',
  mariadb: '@prisma/adapter-mariadb',
  'better-sqlite3': '@prisma/adapter-better-sqlite3',
  libsql: '@prisma/adapter-libsql',
}
