import { KeywrightError } from '@keywright/core'
import { Column, getTableName, is, type SQL, sql, type Table } from 'drizzle-orm'
import { whenBuilt } from '../hooks/build.js'
import { sharedState } from '../shared-state.js'
import { declare } from './declaration.js'
import { type ColumnKit, unbuilt } from './key-column.js'
import { assertOptions, splitName, type VersionOptions, wrongColumn } from './options.js'

/** Throws `VERSION_REQUIRED` unless the statement being built is one of a handle's checked writes. */
export function assertChecked(table: Table, alternative: string): void {
  if (sharedState().checkedWrite === table) return
  const entity = getTableName(table)
  throw new KeywrightError(
    'VERSION_REQUIRED',
    `"${entity}" requires a version on every write, and Drizzle's own writes check none. Use ${alternative}.`,
    { entity },
  )
}

/** A dialect's `version`. */
export function versionHelper(kit: ColumnKit): unknown {
  return (...args: unknown[]): object => versionColumn(kit, args)
}

function versionColumn(kit: ColumnKit, args: readonly unknown[]): object {
  const [name, options = {}] = splitName(args)
  const builder = kit
    .integer(name)
    .notNull()
    .default(1 as never)
    .$onUpdateFn(unbuilt)
  return whenBuilt(builder, (column, where) => {
    assertOptions(options, { required: 'boolean' }, where)
    if (column.onUpdateFn !== unbuilt || column.default !== 1 || column.defaultFn || column.generated) {
      throw wrongColumn(where, 'starts at 1 and rises by itself. Remove its default or its .$onUpdate().')
    }
    const required = (options as VersionOptions).required ?? false
    const raised = (current: Column): SQL => {
      if (required) assertChecked(column.table, 'kw.update, kw.put or kw.modify')
      // With its table's name: in an upsert on PostgreSQL a bare name is ambiguous.
      return sql`${current} + 1`
    }
    column.onUpdateFn = function (this: unknown): SQL {
      return raised(is(this, Column) ? this : column)
    }
    // A SQLite driver that keeps 64-bit keys exact returns every integer as a bigint.
    column.mapFromDriverValue = Number
    declare(column, { role: 'version', required, raised })
  })
}
