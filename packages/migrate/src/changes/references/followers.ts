// A follower is a column that holds a key's values: through a foreign key, a relation of the ORM or `--also`.
// This file finds the followers of each key, and refuses or guards those that could not change together with it.
import { declaredLink } from '../../catalog/declared.js'
import { findColumn, label, labels, nameOf, sameTable, soleKeyColumn, tableAt } from '../../catalog/lookup.js'
import type { Place, Table } from '../../catalog/model.js'
import {
  addLink,
  conditionLabel,
  type Follower,
  followKey,
  isPlain,
  type Link,
  linksFrom,
  placeLabel,
  placesOf,
  type RowCondition,
} from '../../catalog/references.js'
import { elementOf, familyOf, isArray } from '../../catalog/types.js'
import { refusal } from '../../refusal.js'
import type { Draft, TreeNode } from '../draft/draft.js'
import { noOrphans } from '../draft/guards.js'
import { MAP_ENTRY } from '../user-maps/choices.js'
import { ADD_A_WHERE, conditionIsMet, guardLists, noHeldOrphans } from './held-key-guards.js'

/** The one column of a table's primary key. */
export function singleKey(table: Table): Place {
  const column = soleKeyColumn(table)
  if (column) return { table, column }
  if (!table.primaryKey) throw refusal(`${label(table)} has no primary key. Give it one first.`)
  throw refusal(
    `The primary key of ${label(table)} has several columns. Name the tables that those refer to, and they change too.`,
  )
}

/** Adds the references of `--also` to the draft. Entries for key maps are not columns, and are passed over. */
export function declareLinks(draft: Draft, keys: readonly Place[], also: readonly string[] = []): void {
  const declared = also
    .filter((typed) => !typed.startsWith(MAP_ENTRY))
    .map((typed) => declaredLink(draft.catalog, typed, keys))
  for (const link of declared) {
    const table = tableAt(draft.catalog, link.table) as Table
    const place = { table, column: findColumn(table, link.columns[0] as string) }
    if (/^jsonb?\b/i.test(place.column.type)) {
      throw refusal(
        `${placeLabel(place)} is ${place.column.type}, and keys inside JSON cannot be followed. Move them to a column of their own first, or let them keep the old keys with --leave ${placeLabel(place)}.`,
      )
    }
    if (!link.where) addLink(draft.links, link)
    else {
      checkConditions(place, link.where, linksFrom(declared, place))
      addConditionalLink(draft, place, link, keys)
    }
  }
}

/** No row may meet the conditions of two tables. */
function checkConditions(place: Place, { column, value }: RowCondition, entries: readonly Link[]): void {
  if (column === place.column)
    throw refusal(`The where of ${placeLabel(place)} must name another column, which tells its rows apart.`)
  if (entries.some(({ where }) => where?.column !== column)) {
    throw refusal(
      `Each --also for ${placeLabel(place)} needs a where on the one column ${column.name}, so that no row is meant twice.`,
    )
  }
  const targets = new Set(entries.flatMap((each) => (each.where?.value === value ? label(each.target) : [])))
  if (targets.size > 1) {
    throw refusal(
      `${placeLabel(place)} where ${column.name}=${value} cannot refer to both ${[...targets].join(' and ')}. Choose one.`,
    )
  }
}

/** A `where` overrules the ORM's relations on its column, but for those to another table that changes. */
function addConditionalLink(draft: Draft, place: Place, link: Link, keys: readonly Place[]): void {
  const existing = linksFrom(draft.links, place)
  const covers = (other: Link): boolean =>
    other.where ? other.where.value === link.where?.value : other.constraint !== undefined && !other.uncovered
  if (existing.some((other) => sameTable(other.target, link.target) && covers(other))) return
  for (const other of existing.filter(
    ({ constraint, uncovered, where }) => (!constraint || uncovered) && !where,
  )) {
    const changes = keys.some(({ table }) => sameTable(table, other.target))
    if (!changes || sameTable(other.target, link.target)) draft.links.splice(draft.links.indexOf(other), 1)
  }
  draft.links.push(link)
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
        `${placeLabel(key)} takes its values from ${label(link.target)}. Name that table instead, and this one follows.`,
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
    where: conditionLabel(link?.where).trim() || undefined,
    children: followers.map(node),
  })
  draft.tree.push(node(root))
}

/** Refuses followers that cannot take other values, or another type, together with their key. */
export function checkFollowers(draft: Draft, root: Follower): void {
  const places = placesOf(root)
  for (const place of places.slice(1)) {
    const element = draft.syntax.arrays ? elementOf(place.column) : place.column
    const fits = familyOf(element) === (place.asText ? 'text' : familyOf(root.column))
    if (!place.link?.constraint && !fits) {
      throw refusal(
        `${placeLabel(place)} is ${place.column.type || 'untyped'} and ${placeLabel(root)} is ${root.column.type || 'untyped'}. Give them one type first.`,
      )
    }
    refuseUncovered(root, place)
    const [dependent] = place.link?.where ? place.followers : []
    if (dependent) {
      throw refusal(
        `${placeLabel(dependent)} refers to ${placeLabel(place)}, of which only some rows change. Drop that reference first, and give it an --also of its own.`,
      )
    }
    for (const link of linksFrom(draft.links, place)) {
      if (link.where && place.link?.where) continue
      const target = link.targetColumns[link.columns.indexOf(place.column.name)]
      const follows = places.some(
        ({ table, column }) => sameTable(table, link.target) && column.name === target,
      )
      if (follows && !link.where && !place.link?.where) continue
      throw refusal(
        `${placeLabel(place)} refers to both ${placeLabel(root)} and ${label(link.target, target)}${link.constraint?.name ? ` (${link.constraint.name})` : ''}, and cannot follow both. Drop one reference first, or say which rows refer to each with --also '${placeLabel(place)}=<table> where other=Value'.`,
      )
    }
  }
}

/** A column changes in all children at once, and those without the foreign key may hold other tables' keys in it. */
function refuseUncovered(root: Follower, place: Follower): void {
  const { uncovered, constraint } = place.link ?? {}
  if (!uncovered) return
  const name = placeLabel(place)
  const examples = labels(uncovered.slice(0, 3)) + (uncovered.length > 3 ? ' and others' : '')
  throw refusal(
    `${name} refers to ${label(root.table)} through ${constraint?.name}, which does not hold in ${examples}. Pass --also ${name} if their rows refer to it too, or else say which rows do, with --also '${name} where other=Value'.`,
  )
}

/** Stops at a value in any follower that is no key of the root, as it could not be given a new one. */
export function guardFollowers(draft: Draft, root: Follower, direction: 'up' | 'down'): void {
  const { syntax } = draft

  for (const place of placesOf(root).slice(1)) {
    const [holder, key] = [draft.atStart(direction, place), draft.atStart(direction, root)]
    const where = place.link?.where
    const { guards } = draft[direction]
    if (isPlain(place)) {
      const target = { target: root.table, targetColumns: [root.column.name] }
      const link = { table: place.table, columns: [place.column.name], ...target }
      guards.push(noOrphans(syntax, holder.table, link, place.link?.constraint ? '' : ADD_A_WHERE))
      continue
    }
    guards.push(noHeldOrphans(syntax, holder, key, where))
    guardLists(syntax, draft[direction], holder)
    if (where && direction === 'up') guards.push(conditionIsMet(draft, holder, key, where))
  }
}

/** A follower's default would be an old key, or of the old type. An empty array holds no key. */
export function refuseDefaults(root: Follower): void {
  for (const place of placesOf(root).slice(1)) {
    if (place.column.default === undefined || place.column.generator) continue
    if (isArray(place.column) && /^('\{\}'|ARRAY\[\])::/.test(place.column.default)) continue
    throw refusal(
      `${placeLabel(place)} has the default ${place.column.default}, which would not follow ${placeLabel(root)}. Drop the default first.`,
    )
  }
}

/** A condition on a column whose own values change would pick other rows afterwards, and on the way back. */
export function refuseChangingConditions(draft: Draft, changes: (place: Place) => boolean): void {
  for (const { table: name, columns, where } of draft.links) {
    const table = tableAt(draft.catalog, name)
    if (!table || !where || !changes({ table, column: where.column })) continue
    throw refusal(
      `${label(table, where.column.name)} tells the rows of ${label(table, columns[0])} apart, and gets new values itself. Change its table in a command of its own.`,
    )
  }
}
