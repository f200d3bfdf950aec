import { findColumn, label, nameOf, sameTable } from '../catalog/lookup.js'
import type { Table } from '../catalog/model.js'
import {
  addLink,
  declaredLink,
  type Follower,
  followKey,
  linksFrom,
  type Place,
  placeLabel,
  placesOf,
} from '../catalog/references.js'
import { familyOf } from '../catalog/types.js'
import type { Draft } from '../plan/draft.js'
import { noOrphans } from '../plan/guards.js'
import type { TreeNode } from '../plan/model.js'
import { refusal } from '../refusal.js'

/** The one column of a table's primary key. */
export function singleKey(table: Table): Place {
  const [name, ...more] = table.primaryKey?.columns ?? []
  if (name === undefined) throw refusal(`${label(table)} has no primary key. Give it one first.`)
  if (more.length > 0) {
    throw refusal(
      `The primary key of ${label(table)} has several columns. Change the tables that they refer to, and they follow.`,
    )
  }
  return { table, column: findColumn(table, name) }
}

export function declareLinks(draft: Draft, keys: readonly Place[], also: readonly string[] = []): void {
  for (const typed of also) addLink(draft.links, declaredLink(draft.catalog, typed, keys))
}

/** The tree of each key that refers to no other. A key that does must be in one of those trees. */
export function followKeys(draft: Draft, keys: readonly Place[]): Follower[] {
  const roots = keys
    .filter((key) => linksFrom(draft.links, key).length === 0)
    .map((key) => followKey(draft.catalog, draft.links, key))
  const reached = new Set(roots.flatMap(placesOf).map(({ column }) => column))
  for (const key of keys) {
    const [link] = linksFrom(draft.links, key)
    if (link && !reached.has(key.column)) {
      throw refusal(
        `${placeLabel(key)} takes its values from ${label(link.target)}. Change that table, and this one follows.`,
      )
    }
  }
  return roots
}

/** Shows a key's followers in the plan. */
export function showFollowers(draft: Draft, root: Follower): void {
  const node = ({ table, column, link, followers }: Follower): TreeNode => ({
    table: nameOf(table),
    columns: [column.name],
    declared: link !== undefined && !link.constraint,
    children: followers.map(node),
  })
  draft.tree.push(node(root))
}

/** Refuses followers that cannot take other values, or another type, together with their key. */
export function checkFollowers(draft: Draft, root: Follower): void {
  const places = placesOf(root)
  for (const place of places.slice(1)) {
    if (!place.link?.constraint && familyOf(place.column) !== familyOf(root.column)) {
      throw refusal(
        `${placeLabel(place)} is ${place.column.type} and ${placeLabel(root)} is ${root.column.type}. Give them one type first.`,
      )
    }
    for (const link of linksFrom(draft.links, place)) {
      const target = link.targetColumns[link.columns.indexOf(place.column.name)]
      if (places.some(({ table, column }) => sameTable(table, link.target) && column.name === target))
        continue
      throw refusal(
        `${placeLabel(place)} refers to both ${placeLabel(root)} and ${label(link.target, target)}${link.constraint?.name ? ` (${link.constraint.name})` : ''}, and cannot follow both. Drop one reference first.`,
      )
    }
  }
}

/** Stops at a value in any follower that is no key of the root, as it could not be given a new one. */
export function guardFollowers(draft: Draft, root: Follower, direction: 'up' | 'down'): void {
  for (const { table, column } of placesOf(root).slice(1)) {
    const link = { table, columns: [column.name], target: root.table, targetColumns: [root.column.name] }
    draft[direction].guards.push(
      noOrphans(draft.syntax, direction === 'up' ? table : draft.current(table), link),
    )
  }
}

/** A follower's default would be an old key, or of the old type. */
export function refuseDefaults(root: Follower): void {
  for (const place of placesOf(root).slice(1)) {
    if (place.column.default === undefined || place.column.generator) continue
    throw refusal(
      `${placeLabel(place)} has the default ${place.column.default}, which would not follow ${placeLabel(root)}. Drop the default first.`,
    )
  }
}
