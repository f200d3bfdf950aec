// Online, a column is not altered in place. A shadow is added beside it, a trigger keeps the two in step, and the
// cut-over swaps them. This file pairs each column that the change wants different with its shadow.
//
// By default only the old application runs until then, and the shadow takes the old column's name. With a suffix
// the two applications run side by side: each writes its own column, and the shadow keeps its name.

import type { TableName } from '@keywright/sql/internal'
import { columnOf, label, matchColumn, sameTable, usesColumn } from '../../../catalog/lookup.js'
import type { Column, Dependent, Place, Table } from '../../../catalog/model.js'
import { depthOf, treeOf } from '../../../catalog/partitions.js'
import { followKey, isPlain, placesOf, type RowCondition } from '../../../catalog/references.js'
import { fitName } from '../../../catalog/standard-sql.js'
import type { DraftedChange, WantedKey } from '../../../changes/change.js'
import type { Draft } from '../../../changes/draft/draft.js'
import type { Edit, Lookup, Value } from '../../../changes/draft/reshape.js'
import {
  checkFollowers,
  refuseChangingConditions,
  refuseDefaults,
} from '../../../changes/references/followers.js'
import { refusal } from '../../../refusal.js'
import { needsOwnColumn, WORK } from '../../online.js'
import type { Facts } from './facts.js'

/** A key whose two columns can hold different values in one row, so that a table must pair them. */
export interface WorkMap {
  /** Counts from 1, and ends the names of its work objects. */
  readonly number: number
  /** Pairs `key_1`, the old key, with `new_key`. Both are unique, and no row ever changes. */
  readonly workTable: string
  readonly root: WantedKey
  /** The column that takes the new keys, under its own name. */
  readonly column: Column
  /** Makes the keys of the existing rows. Absent where they keep theirs. */
  readonly lookup: Lookup | undefined
  /** The columns that tell the rows of the key's table apart. */
  readonly rowKey: readonly string[]
}

export interface Pair {
  readonly table: Table
  readonly old: Column
  /** The column as it will be, under the name that it has until the cut-over. */
  readonly shadow: Column
  /** Absent where the shadow is a copy of the old column. */
  readonly map: WorkMap | undefined
  /** Whether the new application writes the shadow, which therefore keeps its own name. */
  readonly twoWay: boolean
  /** Where it holds mapped keys as text, in an array or in some rows: the map of each kind of row. Otherwise empty. */
  readonly held: readonly HeldKeys[]
}

export interface HeldKeys {
  readonly map: WorkMap
  readonly where: RowCondition | undefined
}

/** A change, as columns that exist side by side. */
export interface Shape extends DraftedChange {
  readonly facts: Facts
  /** Whether the new application may run before the cut-over. */
  readonly sideBySide: boolean
  /** Each after its parent's. A table that inherits is kept in step by itself, like any other. */
  readonly edits: readonly Edit[]
  readonly pairs: readonly Pair[]
  /** A partition is kept in step through its parent. These serve only for what is its own, such as an index. */
  readonly partitions: { readonly edits: readonly Edit[]; readonly pairs: readonly Pair[] }
  readonly maps: readonly WorkMap[]
}

export function shapeOf(change: DraftedChange, facts: Facts, suffix: string | undefined): Shape {
  const { draft } = change
  const shadowOf = (place: Place): Column => ({
    ...draft.currentColumn(place),
    name: shadowName(place, suffix),
  })
  const maps: WorkMap[] = []
  const addMap = (root: WantedKey, column: Column): WorkMap => {
    const number = maps.length + 1
    const value = draft.up.valuesOf(root.table).get(root.column.name)
    const { lookup, by = [] } = value?.kind === 'lookup' ? value : {}
    const rowKey = by[0] ?? [root.column.name]
    const map = { number, workTable: `${WORK}.map_${number}`, root, column, lookup, rowKey }
    maps.push(map)
    return map
  }
  const byColumn = new Map<Column, Pair>()
  for (const key of change.keys) {
    if (key.effect === 'added') {
      addMap(key, key.column)
      continue
    }
    const root = followKey(draft.catalog, draft.links, key)
    const isMapped = suffix === undefined ? key.effect === 'remapped' : needsOwnColumn(key)
    const map = isMapped ? addMap(key, shadowOf(key)) : undefined
    if (map) {
      checkFollowers(draft, root)
      refuseDefaults(root)
    }
    for (const place of placesOf(root)) {
      const { table: owner, column: old } = place
      const retyped = columnOf(draft.current(owner), old.name)?.type !== old.type
      if (!map && !retyped && !draft.up.valuesOf(owner).has(old.name)) continue
      const earlier = byColumn.get(old)
      const held = [
        ...(earlier?.held ?? []),
        ...(map && !isPlain(place) ? [{ map, where: place.link?.where }] : []),
      ]
      const pair = { table: owner, old, shadow: shadowOf(place), map: earlier?.map ?? map, held }
      byColumn.set(old, { ...pair, twoWay: pair.map !== undefined && suffix !== undefined })
    }
  }
  const pairs = [...byColumn.values()].flatMap((pair) => withInherited(draft, pair))
  refuseChangingConditions(draft, ({ column }) => byColumn.get(column)?.map !== undefined)
  const tables = new Set([...draft.changes.map(({ before }) => before), ...pairs.map(({ table }) => table)])
  const edits = [...tables]
    .sort((a, b) => depthOf(draft.catalog, a) - depthOf(draft.catalog, b))
    .map((table): Edit => {
      const kept = pairs.filter((pair) => pair.table === table).map(({ old }) => old.name)
      const values = new Map([...replaced(kept), ...draft.up.valuesOf(table)])
      return { before: table, after: draft.current(table), values }
    })
  const sideBySide = suffix !== undefined || !change.keys.some(needsOwnColumn)
  const those = (arePartitions: boolean): Shape['partitions'] => ({
    edits: edits.filter(({ before }) => Boolean(before.isPartition) === arePartitions),
    pairs: pairs.filter(({ table }) => Boolean(table.isPartition) === arePartitions),
  })
  return { ...change, facts, sideBySide, ...those(false), partitions: those(true), maps }
}

/** A pair, and the same one in each descendant of its table. One that is inherited itself comes with its parent's. */
function withInherited(draft: Draft, pair: Pair): Pair[] {
  if (pair.old.inherited) return []
  return treeOf(draft.catalog, pair.table).map((table) => {
    if (table === pair.table) return pair
    const old = columnOf(table, pair.old.name) as Column
    const shadow = { ...draft.currentColumn({ table, column: old }), name: pair.shadow.name }
    return { ...pair, table, old, shadow }
  })
}

/** With those of the partitions. */
export function everyEdit({ edits, partitions }: Shape): Edit[] {
  return [...edits, ...partitions.edits]
}

/** The edits of a table's parents. */
export function editsAbove(shape: Shape, { parents = [] }: Table): Edit[] {
  const isParent = ({ before }: Edit): boolean => parents.some((parent) => sameTable(parent, before))
  return parents.length > 0 ? everyEdit(shape).filter(isParent) : []
}

/** The values of an edit in which these columns are replaced by copies. */
export function replaced(columns: readonly string[]): Map<string, Value> {
  return new Map(columns.map((name) => [name, { kind: 'expression', sql: (column) => column(name) }]))
}

function shadowName({ table, column }: Place, suffix: string | undefined): string {
  const name = fitName(suffix === undefined ? `${WORK}_new_${column.name}` : column.name + suffix)
  if (!matchColumn(table, name)) return name
  const remedy = suffix === undefined ? 'Drop or rename it.' : 'Choose another --suffix.'
  throw refusal(`${label(table)} already has a column "${name}". ${remedy}`)
}

export function pairsIn({ pairs, partitions }: Shape, table: TableName): Pair[] {
  return [...pairs, ...partitions.pairs].filter((pair) => sameTable(pair.table, table))
}

/** Those that the table defines, and does not inherit. */
export function ownPairsIn(shape: Shape, table: TableName): Pair[] {
  return pairsIn(shape, table).filter(({ old }) => !old.inherited)
}

/** The columns that the change adds under names of their own, but for those that the table inherits. */
export function addedIn({ before, after }: Edit): Column[] {
  return after.columns.filter(({ name, inherited }) => !inherited && !columnOf(before, name))
}

/** The shadows and the added columns that a table defines. */
export function newColumnsIn(shape: Shape, edit: Edit): Column[] {
  return [...ownPairsIn(shape, edit.before).map(({ shadow }) => shadow), ...addedIn(edit)]
}

/** The column that holds the new shape of `name` until the cut-over. */
export function newColumnName(shape: Shape, table: TableName, name: string): string {
  return pairsIn(shape, table).find(({ old }) => old.name === name)?.shadow.name ?? name
}

/** What the column `name` is called after the cut-over. */
export function finalColumnName(shape: Shape, table: TableName, name: string): string {
  return pairsIn(shape, table).find(({ old, twoWay }) => twoWay && old.name === name)?.shadow.name ?? name
}

/** The views, policies, triggers and rules that use a pair's old column. */
export function usersOf({ draft }: Shape, { table, old }: Pick<Pair, 'table' | 'old'>): Dependent[] {
  return draft.catalog.dependents.filter((dependent) => usesColumn(dependent, table, old.name))
}

/** The maps that pair old keys with new ones. That of an added key has no old ones. */
export function pairingMaps({ maps }: Shape): WorkMap[] {
  return maps.filter(({ root }) => root.effect !== 'added')
}

/** The maps in which every row gets a new key. */
export function replacingMaps({ maps }: Shape): WorkMap[] {
  return maps.filter(({ root }) => root.effect === 'remapped')
}
