import { findTable, label, unquoted } from '../catalog/lookup.js'
import { refusal } from '../refusal.js'
import { addUnique } from './draft/constraints.js'
import type { Draft } from './draft/draft.js'
import { lookupValue } from './draft/work-tables.js'
import { keyType } from './keys/key-type.js'
import { NEW_KEY, newKeys } from './keys/new-keys.js'
import { requireKey } from './keys/require-key.js'
import { rowIdentity } from './keys/row-identity.js'
import type { ChangeOf } from './request.js'

export function addKey(draft: Draft, change: ChangeOf<'add-key'>): string {
  const table = findTable(draft.catalog, change.table)
  const name = unquoted(change.column)
  const by = rowIdentity(draft, table)
  if (!by) throw refusal(`${label(table)} has no primary key to tell its rows apart. Give it one first.`)
  const column = draft.addColumn(table, { name, ...keyType(draft, change, table, name), nullable: false })
  const lookup = newKeys(draft, { target: change, place: { table, column }, by })
  const identity = by.map((each) => each.name)
  draft.up.valuesOf(table).set(name, lookupValue(lookup, NEW_KEY, identity))
  addUnique(draft, table, [name])
  requireKey(draft, table, name)
  draft.setRole(table, name, 'key')
  draft.addLeaf(table, [name])
  draft.notes.push(
    `${label(table, name)} has no default: from now on every insert must supply it, as Keywright does.`,
  )
  return `add-key ${label(table, name)} as ${change.to.name}`
}
