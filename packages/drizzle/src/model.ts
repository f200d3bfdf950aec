import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { EntityModel, Field, KeyColumn, KeyField } from '@keywright/sql/internal'
import { type Column, getTableColumns, getTableName, is, SQL, type Table } from 'drizzle-orm'
import { declarationOf, declaredAs } from './columns/declaration.js'
import { wrongColumn } from './columns/options.js'
import type { DrizzleDb } from './database.js'
import { chunksOf } from './hooks/chunks.js'
import { configOf, dialectOfTable } from './hooks/constraints.js'
import { columnName } from './hooks/database.js'
import { TableRows } from './rows/store.js'
import type { Sessions } from './sessions/sessions.js'
import { keysOf, propertyOf } from './table-config.js'

function kindOf(column: Column): Field['holds'] {
  const declaration = declarationOf(column)
  if (declaration && declaration.role !== 'version') {
    return definitionOf(declaration.strategy).column.kind.startsWith('int') ? 'number' : 'text'
  }
  // Drizzle 1 adds a word, as in "string uuid".
  if (column.dataType.startsWith('string')) return 'text'
  return /^(number|bigint)/.test(column.dataType) ? 'number' : undefined
}

/** The column that a foreign key makes this one refer to. */
function referredBy(table: Table, property: string): Column | undefined {
  for (const foreignKey of configOf(table).foreignKeys) {
    const { columns, foreignColumns } = foreignKey.reference()
    const at = columns.findIndex((column) => propertyOf(table, column) === property)
    if (at >= 0) return foreignColumns[at]
  }
  return undefined
}

/** What makes the values of a part of the primary key, apart from a strategy. */
function generatorOf(table: Table, property: string, column: Column): Field['generator'] {
  if (declarationOf(column) || referredBy(table, property)) return undefined
  const type = column.getSQLType().toLowerCase()
  const chunks = is(column.default, SQL) ? chunksOf(column.default) : []
  const byDefault = chunks.map((chunk) => (chunk.kind === 'text' ? chunk.text : '')).join('')
  const increments = 'autoIncrement' in column && column.autoIncrement
  if (increments || column.generatedIdentity || type.includes('serial') || /nextval/i.test(byDefault)) {
    return 'counter'
  }
  if (column.defaultFn || /uuid|random/i.test(byDefault)) return 'random'
  const rowNumber =
    dialectOfTable(table) === 'sqlite' && type === 'integer' && keysOf(table).primary.length === 1
  return rowNumber ? 'counter' : undefined
}

function referencesOf(table: Table, db: DrizzleDb): KeyField[] {
  return declaredAs(table, 'keyRef').map(({ property, column, declaration }) => {
    const { strategy, valueType } = declaration.keyColumn
    const key = referredBy(table, property)
    const target: KeyColumn | undefined = key && {
      table: { schema: configOf(key.table).schema, name: getTableName(key.table) },
      column: columnName(db, key),
      strategy,
      valueType,
    }
    return { property, column: columnName(db, column), strategy, valueType, target: target ?? 'unknown' }
  })
}

/** Reads a table's declaration. Throws `INVALID_OPTION`, naming the column, for a wrong one. */
export function modelOf(table: Table, sessions: Sessions): EntityModel<DrizzleDb> {
  const name = getTableName(table)
  if (dialectOfTable(table) !== sessions.driver.dialect) {
    throw new KeywrightError(
      'INVALID_OPTION',
      `"${name}" is declared for another dialect than this database's, which is ${sessions.driver.dialect}.`,
    )
  }
  const { schema } = configOf(table)
  const field = (property: string, column: Column): Field => ({
    property,
    column: columnName(sessions.db, column),
  })
  const columns = Object.entries<Column>(getTableColumns(table))
  const primaryKey = keysOf(table).primary.flatMap((part) =>
    columns.filter(([property]) => property === part),
  )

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
      generator: generatorOf(table, property, column),
    })),
    keys,
    references: referencesOf(table, sessions.db),
    version: version && {
      ...field(version.property, version.column),
      required: version.declaration.required,
    },
    rows: new TableRows(sessions, table, Object.fromEntries(primaryKey)),
  }
}
