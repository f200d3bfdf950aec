import { Column, is, type SQL, sql } from 'drizzle-orm'
import { whenBuilt } from '../hooks/build.js'
import { guardBuilders } from '../hooks/builders.js'
import { assertChecked } from '../writes/required.js'
import { declare } from './declaration.js'
import { unbuilt } from './key-column.js'
import { type ColumnKit, noteUse } from './kits.js'
import { assertOptions, splitName, type VersionOptions, wrongColumn } from './options.js'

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
  guardBuilders(kit.builders)
  noteUse(kit)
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
    declare(column, { role: 'version', table: column.table, required, raised })
  })
}
