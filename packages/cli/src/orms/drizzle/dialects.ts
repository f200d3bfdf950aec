import type { DialectName } from '@keywright/sql/internal'

interface DrizzleDialect {
  /** The word for the database in Drizzle's modules and functions, as in `pgTable`. */
  readonly family: string
  /** The builder of a 32-bit integer. */
  readonly int: string
  /** Whether every key is declared as an `integer` or a `text`, without options. */
  readonly hasPlainTypes?: boolean
  readonly namesPrimaryKeys?: boolean
  /** Where tables have schemas: the one of a plain table, and the one of the migrator's record. */
  readonly schemas?: { readonly tables: string; readonly ledger: string }
}

export const DIALECTS: Readonly<Record<DialectName, DrizzleDialect>> = {
  postgres: {
    family: 'pg',
    int: 'integer',
    namesPrimaryKeys: true,
    schemas: { tables: 'public', ledger: 'drizzle' },
  },
  mysql: { family: 'mysql', int: 'int' },
  sqlite: { family: 'sqlite', int: 'integer', hasPlainTypes: true },
}

/** Any family, in a regular expression. */
export const ANY_FAMILY: string = '(pg|mysql|sqlite)'

/** The values of `dialect` in drizzle.config.ts whose database is a path. */
export const FILE_KINDS: RegExp = /sqlite|turso/

/** A value of `dialect`, spelled so that it starts with Keywright's name for the database. */
export const spellDialect = (given: string | undefined): string | undefined =>
  given?.replace('turso', 'sqlite')

/** The migrators that need no `await`. */
export const SYNCHRONOUS_MIGRATOR: RegExp = /drizzle-orm\/(better-sqlite3|bun-sqlite)\/migrator/
