// A row is also written by what happens to other rows: by the database's referential actions, and by an ORM's
// cascades. With a version those writes meet conflicts that the application has never seen, so the plan names them.
import { label, sameTable } from '../../catalog/lookup.js'
import type { ReferentialAction, Table } from '../../catalog/model.js'
import type { Draft } from '../draft/draft.js'
import { raisingTrigger } from './version-trigger.js'

const SETTING: readonly ReferentialAction[] = ['set null', 'set default']

/** Call it once the table has its triggers. */
export function noteCascades(draft: Draft, table: Table): void {
  const cascades = draft.cascades.filter((each) => sameTable(each.table, table))
  for (const effect of new Set(cascades.map((each) => each.effect))) {
    const names = new Set(cascades.flatMap((each) => (each.effect === effect ? each.relation : [])))
    draft.notes.push([effect, label(table), [...names].join(', ')])
  }
  const actions = updatingActions(table)
  if (actions.length === 0) return
  const { catalog } = draft
  const trigger = raisingTrigger(catalog, draft.current(table))?.trigger
  const raises = trigger && !trigger.disabled && catalog.capabilities.ownTriggers.firedByCascades
  draft.notes.push([raises ? 'raised-by-action' : 'unseen-action', label(table), actions.join('; ')])
}

/** The foreign keys by which the database updates the table's rows, each in words. */
function updatingActions({ foreignKeys }: Table): string[] {
  return foreignKeys.flatMap(({ columns, target, onDelete, onUpdate }) => {
    const actions = [
      ...(SETTING.includes(onDelete) ? [`on delete ${onDelete}`] : []),
      ...(SETTING.includes(onUpdate) || onUpdate === 'cascade' ? [`on update ${onUpdate}`] : []),
    ]
    return actions.length > 0 ? `${columns.join(', ')} to ${label(target)}, ${actions.join(' and ')}` : []
  })
}
