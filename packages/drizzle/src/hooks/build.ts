import { type Column, getTableName, type Table } from 'drizzle-orm'
import { wrapOnce } from './changed.js'

/** A column's settings, which Drizzle types as read-only or not at all. */
export type BuiltColumn = { -readonly [K in keyof Column]: Column[K] } & { autoIncrement?: boolean }

type BuildColumn = (this: object, table: Table) => Column

/**
 * Calls `finish` with each column that Drizzle builds from `builder`, and its name as `table.column`.
 * Drizzle tells a default neither its table nor its column, and one builder may serve many tables.
 */
export function whenBuilt<Builder extends object>(
  builder: Builder,
  finish: (column: Column & BuiltColumn, where: string) => void,
): Builder {
  wrapOnce<BuildColumn>(
    builder,
    'build',
    (build) =>
      function (table: Table): Column {
        const column = build.call(this, table)
        finish(column, `"${getTableName(table)}.${column.name}"`)
        return column
      },
  )
  return builder
}
