// Gives the columns that refer to a key their new types and values, whichever way they hold it.

import type { ColumnSpec } from '@keywright/core/internal'
import { label } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import {
  conditionsOf,
  type Follower,
  isPlain,
  placeLabel,
  placesOf,
  type RowCondition,
} from '../../catalog/references.js'
import {
  elementOf,
  familyOf,
  integerRange,
  isArray,
  isWide,
  textLength,
  unsized,
} from '../../catalog/types.js'
import type { Draft } from '../draft/draft.js'
import { type Lookup, lookupValue } from '../draft/reshape.js'
import type { KeyType } from '../keys/key-type.js'
import { NEW_KEY } from '../keys/new-keys.js'
import { type KeyChange, keepsValues, meetsNone, rowAs, valuesIn } from './held-keys.js'

const UUID_LENGTH = 36

/**
 * Gives a follower the type in which it can hold keys of the type `key`, and returns it as it then is. `spec` is
 * that of the strategy that makes them.
 */
export function fitFollower(draft: Draft, place: Follower, key: KeyType, spec?: ColumnSpec): Column {
  const column = draft.currentColumn(place)
  const element = elementOf(column)
  const keep = { type: element.type, collation: element.collation }
  let fitting = { type: key.type, collation: key.collation }
  if (place.asText) {
    const needed = lengthAsText(draft, key, spec)
    const grown = { ...keep, type: element.type.replace(/\(\d+\)/, `(${needed})`) }
    fitting = textLength(element) < needed ? grown : keep
  } else if (place.link?.where && isAsLarge(draft, element, key)) fitting = keep
  if (!isArray(column)) return draft.setColumn(place, fitting)
  if (fitting.type === element.type && fitting.collation === element.collation) return column
  const type = `${fitting.type}[]`
  const fallback = column.default?.replace(/::[\w ()]+\[\]$/, `::${unsized({ type })}`)
  return draft.setColumn(place, { ...fitting, type, default: fallback })
}

/** The length of the longest key as text. */
export function lengthAsText({ catalog }: Draft, key: KeyType, spec?: ColumnSpec): number {
  if (spec?.kind === 'text') return spec.length
  if (familyOf(key) === 'integer') return String(integerRange(key, catalog)[1]).length
  return familyOf(key) === 'text' ? Math.min(textLength(key), UUID_LENGTH) : UUID_LENGTH
}

/** An integer column that other tables share never shrinks. */
function isAsLarge({ catalog }: Draft, column: Column, key: KeyType): boolean {
  if (familyOf(column) !== 'integer' || familyOf(key) !== 'integer') return false
  const highest = (type: KeyType): bigint => integerRange(type, catalog)[1]
  return highest(column) >= highest(key) && (isWide(column) || !isWide(key))
}

/** The ORM declares a follower as one that holds the strategy's keys, unless it holds them as text. */
export function setRoles(draft: Draft, root: Follower): void {
  for (const place of placesOf(root)) {
    if (!place.asText) draft.setRole(place.table, place.column.name, place === root ? 'key' : 'reference')
  }
}

/** Replaces a key, and each copy of it, with the `NEW_KEY` that a lookup has for it. The types must be set already. */
export function remap(draft: Draft, direction: 'up' | 'down', root: Follower, lookup: Lookup): void {
  const found = (key: string): string =>
    `(select m.${NEW_KEY} from ${lookup.name} as m where m.${lookup.keys[0]?.name} = ${key})`
  for (const place of placesOf(root)) {
    const { table, column } = place
    // The type may stay while the values change.
    draft.update(table, {})
    if (!isPlain(place)) rewriteFollower(draft, direction, root, place, found)
    else draft[direction].valuesOf(table).set(column.name, lookupValue(lookup, NEW_KEY, [column.name]))
  }
}

/** Has `convert` replace each key of `root` that a follower holds. Other keys may share the column. */
export function rewriteFollower(
  draft: Draft,
  direction: 'up' | 'down',
  root: Follower,
  place: Follower,
  convert: KeyChange['convert'],
): void {
  const { from, to } = sidesOf(draft, direction, place)
  const values = draft[direction].valuesOf(place.table)
  const earlier = values.get(place.column.name)
  const changes = [
    ...(earlier?.kind === 'keys' ? earlier.changes : []),
    { where: place.link?.where, ...sidesOf(draft, direction, root), convert },
  ]
  draft.update(place.table, {})
  values.set(place.column.name, { kind: 'keys', from, to, changes })
  if (!place.link?.where) return
  if (!keepsValues(from, to)) guardOtherRows(draft, direction, root, place)
  else if (direction === 'down' && from.type !== to.type)
    guardNarrowing(draft, place, conditionsOf(draft.links, place))
}

/** The way back stops at a value that the old type, of integers or of text, cannot hold. It passes over the rows that meet a condition of `except`. */
export function guardNarrowing(draft: Draft, place: Place, except: readonly RowCondition[] = []): void {
  const { syntax, catalog } = draft
  const { table, column } = place
  const element = elementOf(column)
  const isText = familyOf(element) === 'text'
  if (!isText && catalog.capabilities.integersHave64Bits) return
  const { value, rows } = valuesIn(syntax, column)
  const unfit = isText
    ? `${syntax.charLength(value)} > ${textLength(element)}`
    : `${value} not between ${integerRange(element, catalog).join(' and ')}`
  const others = except.length > 0 ? ` and ${meetsNone(syntax, except, rowAs(syntax, 't'))}` : ''
  draft.down.guardRows(draft.current(table), [column.name], {
    expected: `Checks that every ${placeLabel(place)} fits ${column.type}.`,
    problem: `${placeLabel(place)} holds values that ${column.type} cannot. Change or delete those rows first.`,
    where: (rows ? `exists (select 1 from ${rows} where ${unfit})` : unfit) + others,
  })
}

/** A column that takes another kind of type has no place for the values of the rows that meet no condition. */
function guardOtherRows(draft: Draft, direction: 'up' | 'down', root: Follower, place: Follower): void {
  const { syntax } = draft
  const { to } = sidesOf(draft, direction, place)
  const conditions = conditionsOf(draft.links, place)
  const other = conditions[0]?.column.name as string
  const row = rowAs(syntax, 't')
  const name = placeLabel(place)
  const waysOut =
    direction === 'up'
      ? `Make the column text first, or change their tables in the same command with an --also for each ${other}, or choose a strategy whose keys are ${familyOf(elementOf(place.column))}s, or move those rows to a column of their own.`
      : 'Delete those rows or move them to a column of their own first.'
  draft[direction].guardRows(draft.atStart(direction, place).table, [other, to.name], {
    expected: `Checks that ${name} holds no keys but those that change.`,
    problem: `${name} would have to hold keys of two types: ${elementOf(to).type} for ${label(root.table)}, and what it has for other rows. ${waysOut}`,
    where: `${row(to.name)} is not null and ${meetsNone(syntax, conditions, row)}`,
  })
  if (direction === 'up') draft.warnings.push(['refers-only-to-such-keys', name, to.type])
}

/** A column before and after one direction. */
function sidesOf(draft: Draft, direction: 'up' | 'down', place: Place): { from: Column; to: Column } {
  const [old, now] = [place.column, draft.currentColumn(place)]
  return direction === 'up' ? { from: old, to: now } : { from: now, to: old }
}
