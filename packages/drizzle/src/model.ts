import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { DialectName, EntityModel, Field } from '@keywright/sql/internal'
import { type Column, getTableColumns, getTableName, is, type Table } from 'drizzle-orm'
import * as mysql from 'drizzle-orm/mysql-core'
import * as pg from 'drizzle-orm/pg-core'
import * as sqlite from 'drizzle-orm/sqlite-core'
import { declarationOf, declaredAs } from './columns/declaration.js'
import { wrongColumn } from './columns/options.js'
import type { Database } from './database.js'
import { columnName } from './hooks/database.js'
import { TableRows } from './rows/store.js'
import type { Sessions } from './sessions/sessions.js'

interface TableConfig {
  readonly schema?: string | undefined
  readonly primaryKeys: readonly { readonly columns: readonly Column[] }[]
}

function configOf(table: Table, dialect: DialectName): TableConfig {
  if (dialect === 'postgres' && is(table, pg.PgTable)) return pg.getTableConfig(table)
  if (dialect === 'mysql' && is(table, mysql.MySqlTable)) return mysql.getTableConfig(table)
  if (dialect === 'sqlite' && is(table, sqlite.SQLiteTable)) return sqlite.getTableConfig(table)
  throw new KeywrightError(
    'INVALID_OPTION',
    `"${getTableName(table)}" is declared for another dialect than this database's, which is ${dialect}.`,
  )
}

function kindOf(column: Column): Field['holds'] {
  const declaration = declarationOf(column)
  if (declaration && declaration.role !== 'version') {
    return definitionOf(declaration.strategy).column.kind.startsWith('int') ? 'number' : 'text'
  }
  // Drizzle 1 adds a word, as in "string uuid".
  if (column.dataType.startsWith('string')) return 'text'
  return /^(number|bigint)/.test(column.dataType) ? 'number' : undefined
}

/** Reads a table's declaration. Throws `INVALID_OPTION`, naming the column, for a wrong one. */
export function modelOf(table: Table, sessions: Sessions): EntityModel<Database> {
  const name = getTableName(table)
  const { schema, primaryKeys } = configOf(table, sessions.driver.dialect)
  const field = (property: string, column: Column): Field => ({
    property,
    column: columnName(sessions.db, column),
  })
  const columns = Object.entries<Column>(getTableColumns(table))
  // A composite key lists copies of the columns.
  const primaryKey =
    primaryKeys[0]?.columns.flatMap((part) => columns.filter(([, column]) => column.name === part.name)) ??
    columns.filter(([, column]) => column.primary)

  const [version, second] = declaredAs(table, 'version')
  if (second) throw wrongColumn(`"${name}.${second.property}"`, 'is a second version(). Keep one.')
  if (version && primaryKey.some(([property]) => property === version.property)) {
    throw wrongColumn(
      `"${name}.${version.property}"`,
      'is a version() inside the primary key. For kw.revisions, declare it as a plain integer.',
    )
  }
  if (version?.declaration.required && primaryKey.length === 0) {
    throw wrongColumn(
      `"${name}.${version.property}"`,
      'cannot be checked without a primary key. Declare one.',
    )
  }

  const keys = declaredAs(table, 'key').map(({ property, column, declaration: { strategy } }) => {
    const { source, valueType } = definitionOf(strategy)
    const unknown =
      source.kind === 'derived' && source.fields.find((part) => !columns.some(([known]) => known === part))
    if (unknown) {
      throw wrongColumn(
        `"${name}.${property}"`,
        `is derived from "${unknown}", which the table does not have.`,
      )
    }
    return { ...field(property, column), strategy, valueType }
  })

  return {
    name,
    table: { schema, name },
    properties: columns.map(([property]) => property),
    primaryKey: primaryKey.map(([property, column]) => ({
      ...field(property, column),
      holds: kindOf(column),
    })),
    keys,
    version: version && {
      ...field(version.property, version.column),
      required: version.declaration.required,
    },
    rows: new TableRows(sessions, table, Object.fromEntries(primaryKey)),
  }
}
