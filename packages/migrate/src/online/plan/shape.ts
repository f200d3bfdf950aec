import { definitionOf } from '@keywright/core/internal'
import type { TableName } from '@keywright/sql/internal'
import { findColumn, label, matchColumn, nameOf, sameTable, tableAt } from '../../catalog/lookup.js'
import type { Column, Table } from '../../catalog/model.js'
import { type Follower, followKey, type Place, placesOf } from '../../catalog/references.js'
import type { ChangeOf } from '../../change.js'
import { checkFollowers, refuseDefaults } from '../../changes/followers.js'
import { fitName } from '../../engine/standard.js'
import { holds } from '../../keys/key-type.js'
import type { Draft } from '../../plan/draft.js'
import type { Plan } from '../../plan/model.js'
import { columnOf, type Edit, type Lookup, type Value } from '../../plan/reshape.js'
import { refusal } from '../../refusal.js'
import type { Shadow } from '../model.js'
import type { Facts } from './facts.js'

export type OnlineChange = ChangeOf<'widen' | 'adopt' | 'rekey' | 'add-key' | 'composite-key'>

/** A key whose two columns can hold different values in one row, so that a table must pair them. */
export interface KeyMap {
  /** Counts from 1, and ends the names of its work objects. */
  readonly number: number
  /** The key's old column; for `add-key`, the added one. */
  readonly root: Place
  /** The column that takes the new keys, under its own name. */
  readonly column: Column
  /** Makes the keys of the existing rows. Absent where they keep theirs. */
  readonly lookup: Lookup | undefined
}

export interface Pair {
  readonly table: Table
  readonly old: Column
  /** The column as it will be, under the name that it has until the cut-over. */
  readonly shadow: Column
  /** Absent where the shadow is a copy of the old column. */
  readonly map: KeyMap | undefined
}

/** The offline plan, read as columns that exist side by side. */
export interface Shape {
  readonly change: OnlineChange
  readonly draft: Draft
  readonly facts: Facts
  readonly edits: readonly Edit[]
  readonly pairs: readonly Pair[]
  readonly maps: readonly KeyMap[]
}

export function shapeOf(draft: Draft, plan: Plan, change: OnlineChange, facts: Facts, suffix: string): Shape {
  const shadowOf = ({ table, column }: Place): Column => ({
    ...(columnOf(draft.current(table), column.name) as Column),
    name: shadowName(table, column, suffix),
  })
  const lookupOf = ({ table, column }: Place): Lookup | undefined => {
    const value = draft.up.valuesOf(table).get(column.name)
    return value?.kind === 'lookup' ? value.lookup : undefined
  }
  const pairs: Pair[] = []
  const maps: KeyMap[] = []
  for (const node of change.kind === 'composite-key' ? [] : plan.tree) {
    const table = tableAt(draft.catalog, node.table) as Table
    const name = node.columns[0] as string
    const number = maps.length + 1
    if (change.kind === 'add-key') {
      const root = { table, column: findColumn(draft.current(table), name) }
      maps.push({ number, root, column: root.column, lookup: lookupOf(root) })
      continue
    }
    const root = followKey(draft.catalog, draft.links, { table, column: findColumn(table, name) })
    const mapped = change.kind === 'rekey' || (change.kind === 'adopt' && outgrows(draft, change, root))
    const map = mapped ? { number, root, column: shadowOf(root), lookup: lookupOf(root) } : undefined
    if (map) {
      checkFollowers(draft, root)
      refuseDefaults(root)
      maps.push(map)
    }
    for (const place of placesOf(root)) {
      const retyped = columnOf(draft.current(place.table), place.column.name)?.type !== place.column.type
      if ((!map && !retyped) || pairs.some(({ old }) => old === place.column)) continue
      pairs.push({ table: place.table, old: place.column, shadow: shadowOf(place), map })
    }
  }
  const tables = new Set([...draft.changes.map(({ before }) => before), ...pairs.map(({ table }) => table)])
  const edits = [...tables].map((table): Edit => {
    const kept = pairs.filter((pair) => pair.table === table).map(({ old }) => old.name)
    const values = new Map([...replaced(kept), ...draft.up.valuesOf(table)])
    return { before: table, after: draft.current(table), values }
  })
  return { change, draft, facts, edits, pairs, maps }
}

/** The values of an edit in which these columns are replaced by copies. */
export function replaced(columns: readonly string[]): Map<string, Value> {
  return new Map(columns.map((name) => [name, { kind: 'expression', sql: (column) => column(name) }]))
}

/** Whether the new application will make keys that an old column cannot hold. Counters stay within their column. */
function outgrows(draft: Draft, change: ChangeOf<'adopt'>, root: Follower): boolean {
  const { column: spec, source } = definitionOf(change.to)
  if (source.kind === 'partitioned') {
    throw refusal(
      'Partitions would collide with the keys that the old application makes meanwhile. Widen online if the table needs it, and then adopt without --online, which rewrites nothing.',
    )
  }
  if (source.kind === 'hilo' || source.kind === 'pooled') return false
  return placesOf(root).some(({ column }) => !holds(draft, column, spec))
}

function shadowName(table: Table, column: Column, suffix: string): string {
  const name = fitName(column.name + suffix)
  if (!matchColumn(table, name)) return name
  throw refusal(`${label(table)} already has a column "${name}". Choose another --suffix.`)
}

export function pairsIn({ pairs }: Shape, table: TableName): Pair[] {
  return pairs.filter((pair) => sameTable(pair.table, table))
}

/** The columns that the change adds under names of their own. */
export function addedIn({ before, after }: Edit): Column[] {
  return after.columns.filter(({ name }) => !columnOf(before, name))
}

/** The shadows and the added columns of a table. */
export function newColumnsIn(shape: Shape, edit: Edit): Column[] {
  return [...pairsIn(shape, edit.before).map(({ shadow }) => shadow), ...addedIn(edit)]
}

/** The column that holds the new shape of `name` until the cut-over. */
export function physical(shape: Shape, table: TableName, name: string): string {
  return pairsIn(shape, table).find(({ old }) => old.name === name)?.shadow.name ?? name
}

export function shadowsOf({ pairs }: Shape): Shadow[] {
  return pairs.map(({ table, old, shadow, map }) => ({
    table: nameOf(table),
    column: old.name,
    name: shadow.name,
    keepsName: map !== undefined,
  }))
}
