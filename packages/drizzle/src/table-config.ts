import { KeywrightError } from '@keywright/core'
import type { DialectName } from '@keywright/sql/internal'
import { type Column, getTableColumns, getTableName, is, type Table } from 'drizzle-orm'
import * as mysql from 'drizzle-orm/mysql-core'
import * as pg from 'drizzle-orm/pg-core'
import * as sqlite from 'drizzle-orm/sqlite-core'

type Named = { readonly name?: string | undefined }

interface DrizzleReference {
  readonly columns: readonly Named[]
  readonly foreignTable: Table
  readonly foreignColumns: readonly Column[]
}

export interface TableConfig {
  readonly schema?: string | undefined
  readonly primaryKeys: readonly { readonly columns: readonly Named[] }[]
  readonly uniqueConstraints: readonly { readonly columns: readonly Named[] }[]
  readonly indexes: readonly {
    readonly config: {
      readonly unique?: boolean
      readonly where?: unknown
      readonly columns: readonly object[]
    }
  }[]
  readonly foreignKeys: readonly { reference(): DrizzleReference }[]
}

export function dialectOfTable(table: Table): DialectName | undefined {
  if (is(table, pg.PgTable)) return 'postgres'
  if (is(table, mysql.MySqlTable)) return 'mysql'
  return is(table, sqlite.SQLiteTable) ? 'sqlite' : undefined
}

export function configOf(table: Table): TableConfig {
  if (is(table, pg.PgTable)) return pg.getTableConfig(table)
  if (is(table, mysql.MySqlTable)) return mysql.getTableConfig(table)
  if (is(table, sqlite.SQLiteTable)) return sqlite.getTableConfig(table)
  throw new KeywrightError(
    'INVALID_OPTION',
    `"${getTableName(table)}" is no PostgreSQL, MySQL or SQLite table.`,
  )
}

/** A column's property. It goes by the name, as constraints and aliases hold copies of the columns. */
export function propertyOf(table: Table, { name }: Named): string | undefined {
  return Object.entries<Column>(getTableColumns(table)).find(([, column]) => column.name === name)?.[0]
}

/** The properties of a table's keys. */
export interface TableKeys {
  readonly primary: readonly string[]
  /** Each set that picks out one row, the primary key first. */
  readonly unique: readonly (readonly string[])[]
}

const knownKeys = new WeakMap<Table, TableKeys>()

export function keysOf(table: Table): TableKeys {
  const keys = knownKeys.get(table) ?? readKeys(table)
  knownKeys.set(table, keys)
  return keys
}

function readKeys(table: Table): TableKeys {
  const { primaryKeys, uniqueConstraints, indexes } = configOf(table)
  const columns = Object.values<Column>(getTableColumns(table))
  /** None, if an index holds an expression. */
  const propertiesOf = (parts: readonly Named[]): string[] => {
    const properties = parts.flatMap((part) => propertyOf(table, part) ?? [])
    return properties.length === parts.length ? properties : []
  }
  const primary = propertiesOf(primaryKeys[0]?.columns ?? columns.filter((column) => column.primary))
  const others = [
    ...columns.filter((column) => column.isUnique).map((column) => [column]),
    ...uniqueConstraints.map((constraint) => constraint.columns),
    ...indexes.filter(({ config }) => config.unique && !config.where).map(({ config }) => config.columns),
  ]
  return { primary, unique: [primary, ...others.map(propertiesOf)].filter((key) => key.length > 0) }
}
