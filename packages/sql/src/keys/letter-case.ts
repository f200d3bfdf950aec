import { KeywrightError } from '@keywright/core'
import type { Connection } from '../connection.js'
import { type Dialect, quoteTable } from '../dialect/dialect.js'
import type { EntityModel, KeyField } from '../host.js'
import { raw, sql } from '../statement.js'
import { type Task, wait } from '../task.js'

/** Throws `UNSUPPORTED` if a key's column takes "a" and "A" for equal. It reads no row. */
export function* assertLetterCaseCounts<Tx>(
  dialect: Dialect,
  connection: Connection,
  { table, primaryKey }: EntityModel<Tx>,
  { column, strategy }: KeyField,
): Task<void> {
  // A union takes its type and collation from the column.
  const found = yield* wait(
    connection.query(sql`select 'yes' as found from (
        select ${raw(dialect.quote(column))} as letter from ${raw(quoteTable(dialect, table))} where 1 = 0
        union all select 'a'
      ) as letters where letter = 'A'`),
  )
  if (found.length === 0) return
  const isWholeKey = primaryKey.length === 1 && primaryKey[0]?.column === column
  const remedy = isWholeKey
    ? `Run "keywright generate adopt ${table.name} --to ${strategy.name}", with the strategy's options if it has any, and migrate.`
    : 'Give it, and the columns that refer to it, a binary collation in a migration.'
  throw new KeywrightError(
    'UNSUPPORTED',
    `"${table.name}.${column}" ignores letter case, so one ${strategy.name}() key could find the row of another. ${remedy}`,
  )
}
