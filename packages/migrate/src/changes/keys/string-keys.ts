// `adopt` for strategies whose keys are strings. A text column stays text, whatever ids it holds, and changes only
// where the new keys would not fit it. Values are converted only to or from a type for UUIDs.
import { type ColumnSpec, definitionOf } from '@keywright/core/internal'
import { isCaseSensitive } from '@keywright/sql/internal'
import { tableAt } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import { type Follower, isPlain, placeLabel, placesOf } from '../../catalog/references.js'
import { elementOf, familyOf, sameType, textLength } from '../../catalog/types.js'
import type { Draft } from '../draft/draft.js'
import { MAPS } from '../draft/own-tables.js'
import type { Value } from '../draft/reshape.js'
import { fitFollower, guardNarrowing, rewriteFollower } from '../references/follow-keys.js'
import { checkFollowers, guardFollowers, refuseDefaults } from '../references/followers.js'
import { retypeColumns } from '../repairs.js'
import type { Target } from '../request.js'
import type { UserMaps } from '../user-maps/user-maps.js'
import { holds, type KeyType, keyType } from './key-type.js'

const UUID_LENGTH = 36

/** Gives a key of text or UUIDs, and its followers, a type that holds both the old keys and the target's. */
export function adoptStrings(draft: Draft, target: Target, root: Follower, maps: UserMaps): void {
  const type = typeForBoth(draft, target, root)
  if (familyOf(type) !== 'text' || familyOf(root.column) !== 'text') {
    convertUuids(draft, target, root, type, maps)
    return
  }
  resizeText(draft, target, root, type)
  if (isCaseSensitive(target.to)) compareByBytes(draft, root)
}

function lengthOf(spec: ColumnSpec): number {
  return spec.kind === 'text' ? spec.length : UUID_LENGTH
}

/** Whether the column holds each key of the spec, and gives it back as it was. */
function fits(draft: Draft, column: Column, spec: ColumnSpec): boolean {
  const isPadded = draft.catalog.capabilities.padsChar && /^char(acter)?\(/.test(column.type)
  return holds(draft, column, spec) && !(isPadded && textLength(column) !== lengthOf(spec))
}

function typeForBoth(draft: Draft, { to, type }: Target, { table, column }: Place): KeyType {
  const spec = definitionOf(to).column
  if (type !== undefined) return keyType(draft, { to, type }, table, column.name)
  if (fits(draft, column, spec)) return column
  const oldLength = familyOf(column) === 'text' ? textLength(column) : UUID_LENGTH
  const text = draft.syntax.dialect.columnType({ kind: 'text', length: Math.max(oldLength, lengthOf(spec)) })
  return keyType(draft, { to, type: draft.spell(text, table, column.name) }, table, column.name)
}

/** Only the columns that the new keys do not fit take the type, unless `--type` names it. */
function resizeText(draft: Draft, target: Target, root: Follower, { type }: KeyType): void {
  const spec = definitionOf(target.to).column
  const { syntax } = draft
  const isNamed = target.type !== undefined && !sameType(type, root.column.type)
  if (isNamed) checkFollowers(draft, root)
  if (textLength({ type }) < textLength(root.column)) {
    guardFollowers(draft, root, 'up')
    draft.up.guardRows(root.table, [], {
      expected: `Checks that every ${placeLabel(root)} fits ${type}.`,
      problem: `${placeLabel(root)} holds keys that ${type} cannot. Leave --type out.`,
      where: `${syntax.charLength(`t.${syntax.quote(root.column.name)}`)} > ${textLength({ type })}`,
    })
  }
  for (const place of placesOf(root)) {
    const column = elementOf(place.column)
    const takesNamed = isNamed && isPlain(place)
    if (familyOf(column) !== 'text' || (fits(draft, column, spec) && !takesNamed)) continue
    const resized = fitFollower(draft, place, { type, collation: column.collation }, spec)
    if (textLength(resized) > textLength(column)) guardNarrowing(draft, place)
  }
}

function compareByBytes(draft: Draft, root: Follower): void {
  const { ignoresCase, bytewise, collatesByRewrite } = draft.catalog.capabilities
  const lenient = placesOf(root).filter(({ column }) => familyOf(column) === 'text' && ignoresCase(column))
  for (const place of lenient) {
    const links = place.link && isPlain(place) ? [place.link] : []
    retypeColumns(draft, [place], bytewise(draft.currentColumn(place)), links)
    const { name } = place.column
    if (collatesByRewrite)
      draft.down.valuesOf(place.table).set(name, { kind: 'expression', sql: (spell) => spell(name) })
  }
  if (lenient.includes(root)) guardLetterCase(draft, 'down', root)
}

function convertUuids(draft: Draft, target: Target, root: Follower, type: KeyType, maps: UserMaps): void {
  if (sameType(type.type, root.column.type)) return
  const { syntax } = draft
  const spec = definitionOf(target.to).column
  const wasText = familyOf(root.column) === 'text'
  if (wasText) guardUuids(draft, 'up', root)
  checkFollowers(draft, root)
  refuseDefaults(root)
  guardFollowers(draft, root, 'up')
  // Without Keywright's tables there is no key map, and a strategy that needs none should not bring them.
  if (wasText && tableAt(draft.catalog, { name: MAPS })) draft.up.record.push(maps.lowerUuids())
  const cast = (value: string, from: Column, to: Column): string =>
    syntax.fromText(syntax.toText(value, from), to)
  const convert = (from: Column, to: Column): Value => ({
    kind: 'expression',
    sql: (column) => cast(column(from.name), from, to),
  })
  for (const place of placesOf(root)) {
    const column = fitFollower(draft, place, type, spec)
    if (!isPlain(place)) {
      const key = draft.currentColumn(root)
      rewriteFollower(draft, 'up', root, place, (value) => cast(value, root.column, key))
      rewriteFollower(draft, 'down', root, place, (value) => cast(value, key, root.column))
      continue
    }
    if (familyOf(column) === familyOf(place.column)) continue
    draft.up.valuesOf(place.table).set(column.name, convert(place.column, column))
    draft.down.valuesOf(place.table).set(column.name, convert(column, place.column))
  }
  if (familyOf(type) === 'text') guardUuids(draft, 'down', root)
  if (!placesOf(root).every(isPlain)) guardFollowers(draft, root, 'down')
}

/** Stops a direction that turns text into a type for UUIDs, at the keys which that type cannot hold. */
function guardUuids(draft: Draft, direction: 'up' | 'down', root: Place): void {
  const { syntax } = draft
  const where = placeLabel(root)
  const remedy =
    direction === 'up' ? 'Leave --type out to keep them as text.' : 'Re-key the table to UUIDs first.'
  draft[direction].guardRows(draft.atStart(direction, root).table, [], {
    expected: `Checks that every ${where} is a UUID.`,
    problem: `${where} holds values that are no UUIDs. ${remedy}`,
    where: `not (${syntax.isUuid(`t.${syntax.quote(root.column.name)}`)})`,
  })
  guardLetterCase(draft, direction, root)
}

function guardLetterCase(draft: Draft, direction: 'up' | 'down', root: Place): void {
  const { syntax } = draft
  const lowered = `lower(t.${syntax.quote(root.column.name)})`
  draft[direction].guardData(
    `Checks that no two of ${placeLabel(root)} differ only in letter case.`,
    `${placeLabel(root)} holds keys that differ only in letter case. Give one of each pair another key first.`,
    `select ${lowered} as lowered from ${syntax.table(root.table)} as t group by ${lowered} having count(*) > 1`,
  )
}
