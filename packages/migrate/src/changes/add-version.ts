import { findTables, label, labels, matchColumn, unquoted } from '../catalog/lookup.js'
import type { Table } from '../catalog/model.js'
import { familyOf } from '../catalog/types.js'
import type { ChangeOf } from '../change.js'
import type { Draft } from '../plan/draft.js'
import { refusal } from '../refusal.js'
import { addVersionTrigger } from './version-trigger.js'

export function addVersion(draft: Draft, change: ChangeOf<'add-version'>): string {
  const tables = findTables(draft.catalog, change.tables)
  for (const table of tables) {
    const column = versionColumn(draft, table, change.column ?? 'version')
    if (change.trigger) addVersionTrigger(draft, table, column)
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
    existing.generator ||
    existing.computed ||
    table.primaryKey?.columns.includes(existing.name)
  ) {
    throw refusal(
      `${where} exists, but a version is an integer that is never null, not generated and no part of the key. Choose another column.`,
    )
  }
  if (!/^\(?'?1'?\)?$/.test(existing.default ?? ''))
    draft.setColumn({ table, column: existing }, { default: '1' })
  draft.notes.push(`${where} exists already, and keeps its values.`)
  return existing.name
}
