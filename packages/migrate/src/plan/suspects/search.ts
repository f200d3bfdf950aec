import type { Catalog } from '../../catalog/catalog.js'
import { readEntry } from '../../catalog/declared.js'
import { append } from '../../catalog/lists.js'
import type { Column, Place } from '../../catalog/model.js'
import type { Link } from '../../catalog/references.js'
import { type DraftedChange, hasEffect, type WantedKey } from '../../changes/change.js'
import { MAP_ENTRY } from '../../changes/user-maps/choices.js'
import { readLeave } from './leave.js'
import { ANY_VALUE } from './model.js'

/** A key whose undeclared references are looked for. */
export type SoughtKey = Omit<WantedKey, 'effect'>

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
export function searchFor(change: DraftedChange): Search {
  const { catalog, links } = change.draft
  const { covers } = readLeave(catalog, change.request)
  const keys = change.keys.filter(({ effect }) => effect !== 'added')

  return {
    catalog,
    links,
    keys,
    skips: covers,
    canFollow: !hasEffect(change, 'merged'),
    declaredWhole: declaredWhole(change),
  }
}

function declaredWhole(change: DraftedChange): Map<Column, string[]> {
  const entries = new Map<Column, string[]>()
  // Where only a type changes, a column may be taken whole whatever its rows refer to.
  if (!hasEffect(change, 'remapped', 'handed-over')) return entries
  for (const typed of change.request.also ?? []) {
    if (typed.startsWith(MAP_ENTRY)) continue
    const { column, where } = readEntry(change.draft.catalog, typed, change.keys)
    if (where && where.value !== ANY_VALUE) continue
    append(entries, column, typed)
  }
  return entries
}
