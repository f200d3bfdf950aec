import { definitionOf } from '@keywright/core/internal'
import type { TableName } from '@keywright/sql/internal'
import { findColumn, label, matchColumn, nameOf, sameTable, tableAt } from '../../../catalog/lookup.js'
import type { Column, Place, Table } from '../../../catalog/model.js'
import {
  type Follower,
  followKey,
  isPlain,
  placesOf,
  type RowCondition,
} from '../../../catalog/references.js'
import { fitName } from '../../../catalog/standard-sql.js'
import { elementOf, textLength } from '../../../catalog/types.js'
import type { Draft } from '../../../changes/draft/draft.js'
import { columnOf, type Edit, type Lookup, type Value } from '../../../changes/draft/reshape.js'
import type { ChangeRequest } from '../../../changes/index.js'
import { holds } from '../../../changes/keys/key-type.js'
import { lengthAsText } from '../../../changes/references/follow-keys.js'
import {
  checkFollowers,
  refuseChangingConditions,
  refuseDefaults,
} from '../../../changes/references/followers.js'
import type { Plan } from '../../../plan/model.js'
import { refusal } from '../../../refusal.js'
import type { Shadow } from '../../online.js'
import type { Facts } from './facts.js'

type ChangeOf<Kind> = Extract<ChangeRequest, { kind: Kind }>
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
  /** Where it holds mapped keys as text, in an array or in some rows: the map of each kind of row. Otherwise empty. */
  readonly held: readonly HeldKeys[]
}

export interface HeldKeys {
  readonly map: KeyMap
  readonly where: RowCondition | undefined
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
  const byColumn = new Map<Column, Pair>()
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
      const { table: owner, column: old } = place
      const retyped = columnOf(draft.current(owner), old.name)?.type !== old.type
      if (!map && !retyped && !draft.up.valuesOf(owner).has(old.name)) continue
      const earlier = byColumn.get(old)
      const held = [
        ...(earlier?.held ?? []),
        ...(map && !isPlain(place) ? [{ map, where: place.link?.where }] : []),
      ]
      byColumn.set(old, { table: owner, old, shadow: shadowOf(place), map: earlier?.map ?? map, held })
    }
  }
  const pairs = [...byColumn.values()]
  refuseChangingConditions(draft, ({ column }) => byColumn.get(column)?.map !== undefined)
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
  const length =
    spec.kind === 'text' ? spec.length : lengthAsText(draft, { type: draft.syntax.dialect.columnType(spec) })
  return placesOf(root).some(({ column, asText }) =>
    asText ? textLength(column) < length : !holds(draft, elementOf(column), spec),
  )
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
