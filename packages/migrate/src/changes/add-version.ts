import { findTables, label, labels, matchColumn, unquoted } from '../catalog/lookup.js'
import type { Table } from '../catalog/model.js'
import { familyOf } from '../catalog/types.js'
import type { ChangeOf } from '../change.js'
import { fitName } from '../engine/standard.js'
import type { Draft } from '../plan/draft.js'
import { refusal } from '../refusal.js'

export function addVersion(draft: Draft, change: ChangeOf<'add-version'>): string {
  const tables = findTables(draft.catalog, change.tables)
  for (const table of tables) {
    const column = versionColumn(draft, table, change.column ?? 'version')
    const name = fitName(`keywright_version_${table.name}`)
    if (change.trigger && !table.triggers.some((trigger) => trigger.name === name)) {
      draft.update(table, { triggers: [...table.triggers, draft.syntax.versionTrigger(table, column, name)] })
      if (draft.catalog.dialect === 'sqlite' && table.triggers.length > 0) {
        draft.warnings.push(
          `SQLite raises a version with a second update, so the other update triggers of ${table.name} fire twice for a writer that does not raise it.`,
        )
      }
    }
    draft.setRole(table, column, 'version')
    draft.addLeaf(table, [column])
  }
  return `add-version ${labels(tables)}`
}

function versionColumn(draft: Draft, table: Table, typed: string): string {
  const existing = matchColumn(table, typed)
  if (!existing) {
    const name = unquoted(typed)
    const type = draft.spellInteger(table, name)
    return draft.addColumn(table, { name, type, nullable: false, default: '1' }).name
  }
  const where = label(table, existing.name)
  if (
    familyOf(existing) !== 'integer' ||
    existing.nullable ||
    table.primaryKey?.columns.includes(existing.name)
  ) {
    throw refusal(
      `${where} exists, but a version is an integer that is never null and no part of the key. Choose another column.`,
    )
  }
  if (!/^\(?'?1'?\)?$/.test(existing.default ?? ''))
    draft.setColumn({ table, column: existing }, { default: '1' })
  draft.notes.push(`${where} exists already, and keeps its values.`)
  return existing.name
}
