// A key map that does not follow a key is a suspect if it holds a row's key. A record that names another entity
// clears it, but only of short keys: counted numbers meet by chance, and UUIDs do not.
import { isBookkeeping } from '../../catalog/bookkeeping.js'
import type { Catalog } from '../../catalog/catalog.js'
import type { Place } from '../../catalog/model.js'
import { guard } from '../draft/guards.js'
import type { Step } from '../draft/step.js'
import { MAPS } from '../keys/map-ids.js'
import { isAmong, isDistinctive, isUserMap, recordedMaps, recordOf } from './records.js'
import type { UserMaps } from './user-maps.js'

/** Repeats the search on the database where the change runs. `decisive` is as for `UserMaps.names`. */
export function keyMapGuards(
  catalog: Catalog,
  sought: readonly UserMaps[],
  decisive?: (maps: UserMaps) => readonly string[],
): Step[] {
  if (sought.length === 0) return []
  return [
    guard(
      catalog.syntax,
      'Checks that no other key map holds the old keys.',
      'a key map of unknown entity holds the old keys. "keywright plan" on this database names it. Start the change anew with --also map:<name> or --leave map:<name>.',
      `select 1 from (${mappingsWithMatches(catalog, sought, decisive)}) as matches where held is not null`,
    ),
  ]
}

/** Each of the user's mappings, with `held`: the index of the key that it is suspected to hold, or null. */
export function mappingsWithMatches(
  catalog: Catalog,
  sought: readonly UserMaps[],
  decisive?: (maps: UserMaps) => readonly string[],
): string {
  const syntax = catalog.syntax
  const { declared, left } = (sought[0] as UserMaps).choices
  // A record that names no column any more, as after a table was renamed, says nothing.
  const records = keyColumnsOf(catalog).map(recordOf)
  const owned = recordedMaps(syntax, `min(map) = max(map) and ${isAmong(syntax, 'min(map)', records)}`)
  const isOwned = `map in (${owned}) or ${isAmong(syntax, 'map', [...declared.keys()])}`
  const mappings = `select map, internal_key, case when ${isOwned} then 1 else 0 end as owned from ${MAPS}
where ${isUserMap(syntax, 'map')} and not (${isAmong(syntax, 'map', left)})`
  const isUnexplained = `(k.owned = 0 or ${isDistinctive(syntax, 'k.internal_key')})`
  const branches = sought.map(
    (maps, at) =>
      `when ${isUnexplained} and k.map not in (${maps.names(decisive?.(maps))}) and ${maps.hasRow('k')} then ${at}`,
  )
  return `select k.map, case ${branches.join('\n')} end as held from (${mappings}) as k`
}

/** The columns that a map's entity could draw its keys from. */
function keyColumnsOf({ tables }: Catalog): Place[] {
  return tables
    .filter((table) => !isBookkeeping(table))
    .flatMap((table) => {
      const unique = table.indexes.flatMap(({ unique, columns }) => (unique ? columns : []))
      const names = [...(table.primaryKey?.columns ?? []), ...unique]
      return table.columns.flatMap((column) => (names.includes(column.name) ? { table, column } : []))
    })
}
