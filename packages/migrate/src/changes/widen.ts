import { findColumn, findTables, label, labels } from '../catalog/lookup.js'
import type { Place } from '../catalog/model.js'
import { type Follower, linksFrom, placeLabel, placesOf } from '../catalog/references.js'
import { elementOf, familyOf, isWide, textLength } from '../catalog/types.js'
import { refusal } from '../refusal.js'
import type { Change, Wanted, WantedKey } from './change.js'
import type { Draft } from './draft/draft.js'
import { widenSequence } from './keys/generators.js'
import { fitFollower, guardNarrowing, lengthAsText } from './references/follow-keys.js'
import { checkFollowers, declareLinks, followKeys, showFollowers } from './references/followers.js'
import type { Followed } from './request.js'
import { ALSO, LEAVE } from './usage.js'
import { withHolders } from './user-maps/user-maps.js'

export interface WidenRequest extends Followed {
  readonly kind: 'widen'
  readonly tables: readonly string[]
}

/** Gives integer keys, and all that refer to them, 64 bits. No value changes. */
export const widen: Change<WidenRequest> = {
  kind: 'widen',
  outcome: 'Every key keeps its value.',
  reverse: 'restores the old type, and stops if a key no longer fits',
  usage: {
    operands: '<table...>',
    summary: 'int to bigint, same values; referencing columns follow',
    flags: [ALSO, LEAVE],
    example: 'events',
    request: (tables, flags) => ({ kind: 'widen', tables, ...flags }),
  },
  followsReferences: true,
  onlyRetypes: true,
  namedTables: ({ tables }) => tables,
  draft: draftWiden,
}

function draftWiden(draft: Draft, request: WidenRequest): Wanted {
  const tables = findTables(draft.catalog, request.tables)
  const keys = tables.flatMap((table) => {
    const integers = (table.idColumn === undefined ? (table.primaryKey?.columns ?? []) : [table.idColumn])
      .map((name) => ({ table, column: findColumn(table, name) }))
      .filter(({ column }) => familyOf(column) === 'integer')
    if (integers.length === 0)
      throw refusal(
        `${label(table)} has no integer primary key to widen. For UUIDs stored as text, use adopt.`,
      )
    const own = integers.filter((key) => linksFrom(draft.links, key).length === 0)
    return own.length > 0 ? own : integers
  })
  declareLinks(draft, keys, request.also)
  const roots = followKeys(draft, keys)
  const wide: Place[] = []
  const retyped: WantedKey[] = []
  for (const root of roots) {
    if (draft.catalog.capabilities.integersHave64Bits && root.column.generator) {
      draft.notes.push(['integers-are-wide', placeLabel(root), draft.catalog.product])
      continue
    }
    const type = isWide(root.column) ? root.column.type : draft.spell('bigint', root.table, root.column.name)
    const narrow = widenFollowers(draft, root, type, (place) => !isWide(place.column))
    if (narrow.length === 0) wide.push(root)
    for (const place of narrow) guardNarrowing(draft, place)
    showFollowers(draft, root)
    retyped.push({ ...withHolders(root), effect: 'retyped', needs: { kind: 'int64' } })
  }
  // Only now is it known which of a sequence's other users stay narrow.
  for (const root of roots) {
    if (!widenSequence(draft, root) && wide.includes(root))
      draft.notes.push(['wide-already', placeLabel(root)])
  }
  return { title: `widen ${labels(tables)}`, keys: retyped }
}

/** Gives the type to those of a key's integer columns that `needs` picks, lets its text columns grow, and returns all these. */
export function widenFollowers(
  draft: Draft,
  root: Follower,
  type: string,
  needs: (place: Place) => boolean,
): Follower[] {
  const { enforcesTypes, foreignKeysNeedEqualTypes, generatorNeeds } = draft.catalog.capabilities
  const places = placesOf(root).filter((place) => {
    const column = elementOf(place.column)
    if (place.asText) return textLength(column) < lengthAsText(draft, { type })
    if (familyOf(column) === 'integer') return needs({ ...place, column })
    if (enforcesTypes)
      draft.warnings.push([
        'holder-keeps-type',
        placeLabel(place),
        place.column.type,
        type,
        label(root.table),
      ])
    return false
  })
  if (places.length > 0 && foreignKeysNeedEqualTypes) checkFollowers(draft, root)
  for (const place of places) {
    fitFollower(draft, place, { type })
    if (generatorNeeds === 'integer-primary-key') draft.setColumn(place, { generator: undefined })
  }
  return places
}
