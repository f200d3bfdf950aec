import type { TableName } from '@keywright/sql/internal'
import type { Direction, Draft, TreeNode } from './draft.js'
import { dataGuard } from './guards.js'

/** Stops a direction that reads rows if a policy hides any of them: its checks and counters would miss those. */
export function guardRowSecurity(draft: Draft): void {
  const under = (nodes: readonly TreeNode[]): TableName[] =>
    nodes.flatMap(({ table, children }) => [table, ...under(children)])
  for (const direction of [draft.up, draft.down]) {
    if (direction.guards.length + direction.lookups.length > 0)
      seeAllRows(draft, direction, under(draft.tree))
  }
}

export function seeAllRows({ catalog }: Draft, direction: Direction, tables: readonly TableName[]): void {
  const query = catalog.capabilities.hiddenRows?.(tables)
  if (query === undefined) return
  direction.guards.unshift(
    dataGuard(
      catalog.syntax,
      'Checks that no policy hides a row from this change.',
      'row-level security hides rows from this role. Use a role with BYPASSRLS, or have the owner run "alter table ... no force row level security" for the time of the change.',
      query,
    ),
  )
}
