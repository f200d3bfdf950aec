import { findTable, label, unquoted } from '../catalog/lookup.js'
import { refusal } from '../refusal.js'
import type { Change, Wanted } from './change.js'
import { addUnique, rowIdentity } from './draft/constraints.js'
import type { Draft } from './draft/draft.js'
import { lookupValue } from './draft/reshape.js'
import { keyType } from './keys/key-type.js'
import { NEW_KEY, newKeys } from './keys/new-keys.js'
import { requireKey } from './keys/require-key.js'
import type { Target, Timed } from './request.js'
import { onlyTable, TIME, TO } from './usage.js'

export interface AddKeyRequest extends Target, Timed {
  readonly kind: 'add-key'
  readonly table: string
  readonly column: string
}

/** Adds a second, unique key to a table, and fills it. */
export const addKey: Change<AddKeyRequest> = {
  kind: 'add-key',
  outcome: 'Every row gets a second key. The primary key stays as it is.',
  reverse: 'drops the new column, with its keys',
  usage: {
    operands: '<table>',
    summary: 'add a filled, unique second key',
    flags: [{ flags: '--column <name>', help: 'the name of the new column', required: true }, ...TO, TIME],
    example: 'users --column public_id --to uuidv7',
    columnFields: ['column', 'timeColumn'],
    request: (tables, flags) => ({ kind: 'add-key', table: onlyTable(tables), ...flags }),
  },
  replay: (request) => request,
  namedTables: ({ table }) => [table],
  draft: draftAddKey,
}

function draftAddKey(draft: Draft, request: AddKeyRequest): Wanted {
  const table = findTable(draft.catalog, request.table)
  const name = unquoted(request.column)
  const by = rowIdentity(draft, table)
  if (!by) throw refusal(`${label(table)} has no primary key to tell its rows apart. Give it one first.`)
  const column = draft.addColumn(table, { name, ...keyType(draft, request, table, name), nullable: false })
  const lookup = newKeys(draft, { target: request, place: { table, column }, by })
  const identity = by.map((each) => each.name)
  draft.up.valuesOf(table).set(name, lookupValue(lookup, NEW_KEY, identity))
  addUnique(draft, table, [name])
  requireKey(draft, table, name)
  draft.setRole(table, name, 'key')
  draft.addLeaf(table, [name])
  draft.notes.push(['supply-key', label(table, name)])
  return {
    title: `add-key ${label(table, name)} as ${request.to.name}`,
    keys: [{ table, column, holders: [], effect: 'added', strategy: request.to }],
  }
}
