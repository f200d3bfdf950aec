import { copyWith } from '@keywright/sql/internal'
import type { SQL, Table } from 'drizzle-orm'
import { declaredAs } from '../columns/declaration.js'
import { assertChecked } from '../columns/version-column.js'
import type { Database } from '../database.js'
import { wrapOnce } from './changed.js'
import { sqlBuilderOf } from './database.js'

type BuildUpdateSet = (this: object, table: Table, set: Record<string, unknown>) => SQL
type BuildDelete = (this: object, config: { readonly table: Table }) => SQL

/**
 * Closes the two gaps that a column's `$onUpdate` leaves: `.set({ ...row })` would write an old version
 * back, and a delete would pass `version({ required: true })`. Other tables are left alone.
 */
export function guardWrites(db: Database): void {
  const builder = sqlBuilderOf(db)
  wrapOnce<BuildUpdateSet>(
    builder,
    'buildUpdateSet',
    (build) =>
      function (table: Table, set: Record<string, unknown>): SQL {
        const [version] = declaredAs(table, 'version')
        if (!version) return build.call(this, table, set)
        const raised = version.declaration.raised(version.column)
        return build.call(this, table, copyWith(set, version.property, raised))
      },
  )
  wrapOnce<BuildDelete>(
    builder,
    'buildDeleteQuery',
    (build) =>
      function (config: { readonly table: Table }): SQL {
        const [version] = declaredAs(config.table, 'version')
        if (version?.declaration.required) assertChecked(config.table, 'kw.remove')
        return build.call(this, config)
      },
  )
}
