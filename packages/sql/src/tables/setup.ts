import { type Dialect, quoteTable } from '../dialect/index.js'
import type { OwnColumn } from '../dialect/own-column.js'
import { sql } from '../statement.js'
import { changeTables } from './changes.js'
import { FORMAT_VERSION, formatTable } from './format.js'
import { keyMapTable } from './key-maps.js'
import { leaseTables } from './leases.js'
import { offlineTables } from './offline.js'
import { type OwnTable, ownName } from './own-table.js'

export const ownTables: readonly OwnTable[] = [
  formatTable,
  keyMapTable,
  ...leaseTables,
  ...changeTables,
  ...offlineTables,
]

/** What an application's role needs of a table. It never deletes a row, and has no use for the journal. */
export function privilegesNeeded(table: OwnTable): string | undefined {
  if (changeTables.includes(table)) return undefined
  return table === formatTable ? 'select' : 'select, insert, update'
}

/** The SQL that creates Keywright's tables. It is safe to repeat. */
export function setupStatements(dialect: Dialect, schema?: string): string[] {
  const format = ownName({ dialect, schema }, formatTable)
  const stamp = sql`insert into ${format} (version) values (${FORMAT_VERSION}) ${dialect.skipDuplicates(sql`version`)}`
  return [...ownTables.flatMap((table) => createTable(dialect, table, schema)), stamp.text(dialect)]
}

function createTable(dialect: Dialect, table: OwnTable, schema: string | undefined): string[] {
  const name = quoteTable(dialect, { schema, name: table.name })
  const list = (columns: readonly string[]): string => columns.map(dialect.quote).join(', ')
  const indexes = (table.indexes ?? []).map((index) => ({
    kind: index.unique ? 'unique index' : 'index',
    name: dialect.quote(index.name),
    columns: list(index.columns),
  }))
  const lines = [
    ...table.columns.map((column) => defineColumn(dialect, column)),
    `primary key (${list(table.primaryKey)})`,
  ]
  const create = (body: readonly string[]): string =>
    `create table if not exists ${name} (\n  ${body.join(',\n  ')}\n)`
  // MySQL has no `create index if not exists`, and its default engine may be one without transactions.
  if (dialect.name === 'mysql') {
    const inline = indexes.map((index) => `${index.kind} ${index.name} (${index.columns})`)
    return [`${create([...lines, ...inline])} engine = InnoDB row_format = dynamic default charset = utf8mb4`]
  }
  return [
    create(lines),
    ...indexes.map(
      (index) => `create ${index.kind} if not exists ${index.name} on ${name} (${index.columns})`,
    ),
  ]
}

function defineColumn(dialect: Dialect, column: OwnColumn): string {
  const collation = column.type === 'bytes' && dialect.bytesCollation
  const parts = [
    dialect.quote(column.name),
    dialect.ownColumnType(column),
    collation,
    !column.nullable && 'not null',
  ]
  return parts.filter(Boolean).join(' ')
}
