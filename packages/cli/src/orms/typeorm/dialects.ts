import type { DialectName } from '@keywright/sql/internal'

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

/** The `type`s of data source whose database is a path. */
export const FILE_KINDS: RegExp = /sqlite/
