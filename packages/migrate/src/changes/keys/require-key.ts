/**
 * Once a strategy makes a column's keys, an insert that gives none must fail. `not null` is not always enough:
 * MySQL outside its strict modes stores 0, so that upserts merge rows, and SQLite numbers a rowid by itself. There
 * a trigger refuses the insert. The ORMs' migration tools see no triggers, so they find no difference.
 */
import { KEY_REQUIRED_PREFIX } from '@keywright/sql/internal'
import { columnOf, label } from '../../catalog/lookup.js'
import type { Table } from '../../catalog/model.js'
import { shortHash } from '../../catalog/standard-sql.js'
import type { Draft } from '../draft/draft.js'

function guardName(table: Table, column: string): string {
  return KEY_REQUIRED_PREFIX + shortHash(JSON.stringify([table.name, column]), 12)
}

export function requiresKey(table: Table, column: string): boolean {
  const name = guardName(table, column)
  return [...table.triggers, ...table.checks].some((part) => part.name === name)
}

/** Has every insert that leaves the column out fail. */
export function requireKey(draft: Draft, table: Table, column: string): void {
  const { triggerObstacle } = draft.catalog
  const { ownTriggers } = draft.catalog.capabilities
  forgetDroppedColumns(draft, table)
  const current = draft.current(table)
  const name = guardName(table, column)
  const trigger = ownTriggers.requireKey(current, column, name)
  if (!trigger || requiresKey(current, column)) return
  const check = triggerObstacle && ownTriggers.requireKeyByCheck?.(column, name)
  if (!check) {
    draft.update(table, { triggers: [...current.triggers, trigger] })
    return
  }
  draft.update(table, { checks: [...current.checks, check] })
  draft.notes.push(['check-in-place-of-trigger', name, label(table, column)])
}

function forgetDroppedColumns(draft: Draft, table: Table): void {
  const current = draft.current(table)
  const gone = table.columns
    .filter(({ name }) => !columnOf(current, name) && requiresKey(table, name))
    .map(({ name }) => guardName(table, name))
  if (gone.length === 0) return
  const stays = ({ name = '' }: { readonly name?: string | undefined }): boolean => !gone.includes(name)
  draft.update(table, { triggers: current.triggers.filter(stays), checks: current.checks.filter(stays) })
}
