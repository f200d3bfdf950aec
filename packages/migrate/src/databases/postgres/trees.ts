// A migration may run where a table has other partitions than where it was planned. So its SQL names the parent, and
// finds the children as it runs.
import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { label } from '../../catalog/lookup.js'
import type { Table } from '../../catalog/model.js'
import { descendantsOf } from '../../catalog/partitions.js'
import { guard } from '../../changes/draft/guards.js'
import type { Step } from '../../changes/draft/step.js'
import { treeOids } from './catalog-sql.js'
import { dollarQuoted, syntax } from './syntax.js'

export function regclass(table: TableName): string {
  return `${syntax.literal(syntax.table(table))}::regclass`
}

/** A query for the oids of these tables and all their descendants, as `member`. */
export function membersOf(...tables: readonly TableName[]): string {
  return treeOids(tables.map(regclass).join(', '))
}

/** Runs each statement that `query` selects. */
export function executeEach(query: string): string {
  return `do ${dollarQuoted(`declare
  statement text;
begin
  for statement in ${query} loop execute statement; end loop;
end`)}`
}

/** A query for the names of those children of the plan that still exist, and have left `parent`. */
export function detachedSincePlan(catalog: Catalog, parent: Table): string {
  const names = descendantsOf(catalog, parent).map((child) => syntax.literal(syntax.table(child)))
  return `select name from unnest(array[${names.join(', ')}]::text[]) as name
    where to_regclass(name) is not null and to_regclass(name) not in (${membersOf(parent)})`
}

/** A child that was detached after the plan would keep the old keys, and no search has looked at it. */
export function stillAttached(catalog: Catalog, parent: Table): Step {
  return guard(
    syntax,
    `Checks that no table has been detached from ${label(parent)} since this was planned.`,
    `a table has been detached from ${label(parent)} since this migration was made, and would keep the old keys. Attach it again, or generate the migration again.`,
    detachedSincePlan(catalog, parent),
  )
}
