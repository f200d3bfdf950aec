import { type ColumnSpec, definitionOf } from '@keywright/core/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { readEntry } from '../../catalog/declared.js'
import { findColumn, findTable, matchColumn, tableAt } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import type { Link } from '../../catalog/references.js'
import { familyOf } from '../../catalog/types.js'
import type { Draft } from '../../changes/draft/draft.js'
import type { TreeNode } from '../../changes/draft/outcome.js'
import { columnOf } from '../../changes/draft/reshape.js'
import type { Change } from '../../changes/request.js'
import { hasRoomFor } from './holders.js'
import { readLeave } from './leave.js'
import { ANY_VALUE } from './model.js'

/** A key whose undeclared references are looked for. */
export interface SoughtKey extends Place {
  /** The columns that are known to hold it, its own included. */
  readonly holders: readonly Place[]
  /** If set, the key's values stay, and only a column without room for this spec is harmed. */
  readonly needs?: ColumnSpec | undefined
}

/** What to look for, and where. */
export interface Search {
  readonly catalog: Catalog
  readonly links: readonly Link[]
  readonly keys: readonly SoughtKey[]
  /** Whether a column needs no look, although no link explains it. */
  skips(place: Place): boolean
  /** Whether `--also` can make a column follow. */
  readonly canFollow: boolean
  /** The columns that `--also` names without a `where`, with those entries. */
  readonly declaredWhole: ReadonlyMap<Column, readonly string[]>
}

/** The search that a worked-out change needs. It has no keys if the change harms no reference. */
export function searchFor(draft: Draft, change: Change): Search {
  const { catalog, links } = draft
  const { covers } = readLeave(catalog, change)
  const keys = keysOf(draft, change)
  return {
    catalog,
    links,
    keys,
    skips: covers,
    canFollow: change.kind !== 'key-map',
    declaredWhole: declaredWhole(catalog, change, keys),
  }
}

/** `widen` changes no value in either direction, so it may take a column whole whatever its rows refer to. */
function declaredWhole(catalog: Catalog, change: Change, keys: readonly Place[]): Map<Column, string[]> {
  const entries = new Map<Column, string[]>()
  const also = (change.kind === 'rekey' || change.kind === 'adopt') && change.also
  for (const typed of also || []) {
    if (typed.startsWith('map:')) continue
    const { column, where } = readEntry(catalog, typed, keys)
    if (where && where.value !== ANY_VALUE) continue
    entries.set(column, [...(entries.get(column) ?? []), typed])
  }
  return entries
}

function keysOf(draft: Draft, change: Change): SoughtKey[] {
  const { catalog, tree } = draft
  const roots = (): SoughtKey[] =>
    tree.flatMap((node) => {
      const holders = placesIn(catalog, node)
      return holders[0] ? { ...holders[0], holders } : []
    })
  switch (change.kind) {
    case 'rekey':
      return roots()
    case 'widen':
      return roots().map((key) => ({ ...key, needs: { kind: 'int64' } }))
    case 'adopt': {
      const needs = definitionOf(change.to, 'The option --to').column
      return roots().map((key) => (turnsToOrFromBytes(draft, key) ? key : { ...key, needs }))
    }
    case 'key-map': {
      const table = findTable(catalog, change.table)
      const replaced = new Set([matchColumn(table, change.id ?? 'id'), findColumn(table, change.external)])
      const holders = [...replaced].flatMap((column) => (column ? { table, column } : []))
      return holders.map((place) => ({ ...place, holders }))
    }
    default:
      return []
  }
}

/** A UUID as bytes no longer equals its own text, so a copy of it stops matching. */
function turnsToOrFromBytes(draft: Draft, { table, column }: Place): boolean {
  const after = columnOf(draft.current(table), column.name) ?? column
  return (familyOf(after) === 'binary') !== (familyOf(column) === 'binary')
}

function placesIn(catalog: Catalog, node: TreeNode): Place[] {
  const table = tableAt(catalog, node.table)
  const own = table ? node.columns.map((name) => ({ table, column: findColumn(table, name) })) : []
  return [...own, ...node.children.flatMap((child) => placesIn(catalog, child))]
}

/** Whether a column that held the key would stop working. */
export function harms({ needs }: SoughtKey, column: Column, catalog: Catalog): boolean {
  return needs === undefined || !hasRoomFor(column, needs, catalog)
}
