import { label } from '../catalog/lookup.js'
import type { Table, Trigger } from '../catalog/model.js'
import { fitName } from '../engine/standard.js'
import type { Draft } from '../plan/draft.js'
import { refusal } from '../refusal.js'
import { is, tokenize } from '../text/tokens.js'

const PREFIX = 'keywright_version_'

/** Adds the trigger that raises `column`, unless the table has it. A second one is refused. */
export function addVersionTrigger(draft: Draft, table: Table, column: string): void {
  for (const trigger of table.triggers) {
    const raised = raisedBy(draft, trigger)
    if (raised === column) return
    if (raised !== undefined) {
      throw refusal(
        `The trigger ${trigger.name} raises ${label(table, raised)}, and a table has one version. Drop it first.`,
      )
    }
  }
  const trigger = draft.syntax.versionTrigger(table, column, fitName(PREFIX + table.name))
  draft.update(table, { triggers: [...table.triggers, trigger] })
  if (draft.catalog.dialect === 'sqlite' && table.triggers.length > 0) {
    draft.warnings.push(
      `SQLite raises a version with a second update, so the other update triggers of ${table.name} fire twice for a writer that does not raise it.`,
    )
  }
}

/**
 * Fits the version trigger to the primary key that the draft has given the table. It goes if it would change
 * that key at each update, and is written anew if it finds its row by the old one.
 */
export function refitVersionTrigger(draft: Draft, table: Table): void {
  const current = draft.current(table)
  const triggers = current.triggers.flatMap((trigger) => {
    const column = raisedBy(draft, trigger)
    if (column === undefined) return trigger
    if (current.primaryKey?.columns.includes(column)) {
      draft.notes.push(
        `The trigger ${trigger.name} is dropped, as ${label(table, column)} is now part of the key.`,
      )
      return []
    }
    const triggerOn = (shape: Table): Trigger => draft.syntax.versionTrigger(shape, column, trigger.name)
    return triggerOn(table).definition === triggerOn(current).definition ? trigger : triggerOn(current)
  })
  draft.update(table, { triggers })
}

/** The column that one of Keywright's version triggers raises; `undefined` for any other trigger. */
function raisedBy({ catalog }: Draft, { name, definition, routine }: Trigger): string | undefined {
  if (!name.startsWith(PREFIX)) return undefined
  const tokens = tokenize(routine?.create ?? definition, catalog.dialect)
  return tokens.find((_token, at) => is(tokens[at - 2], 'old') && is(tokens[at + 1], '+'))?.text
}
