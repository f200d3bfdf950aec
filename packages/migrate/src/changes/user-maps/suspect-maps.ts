// A key map that does not follow a key is a suspect if it holds a row's key. A record that names another entity
// clears it, but only of short keys: counted numbers meet by chance, and UUIDs do not.

import { isBookkeeping } from '../../catalog/bookkeeping.js'
import { placesIn } from '../../catalog/lookup.js'
import type { Place } from '../../catalog/model.js'
import { guard } from '../draft/guards.js'
import { isNamed } from '../draft/own-names.js'
import { MAPS } from '../draft/own-tables.js'
import type { Step } from '../draft/step.js'
import { isAmong, isDistinctive, isUserMap, recordedMaps, recordOf } from './records.js'
import type { UserMaps } from './user-maps.js'

/** For each key's maps: the records of which one is enough for a map to follow. See `UserMaps.names`. */
type Decisive = (maps: UserMaps) => readonly string[]

/** Repeats the search on the database where the change runs. */
export function keyMapGuards(sought: readonly UserMaps[], decisive?: Decisive): Step[] {
  const [first] = sought
  if (!first) return []
  return [
    guard(
      first.catalog.syntax,
      'Checks that no other key map holds the old keys.',
      'a key map holds the old keys but may belong to another table. "keywright plan" on this database names it. Start again with --also map:<name> or --leave map:<name>.',
      `select 1 from (${mappingsWithMatches(sought, decisive)}) as matches where held is not null`,
    ),
  ]
}

/** Each of the user's mappings, with `held`: the index of the key that it is suspected to hold, or null. */
export function mappingsWithMatches(sought: readonly UserMaps[], decisive?: Decisive): string {
  const { catalog, choices } = sought[0] as UserMaps
  const { syntax } = catalog
  const { declared, left } = choices
  // A record that names no column any more, as after a table was renamed, says nothing.
  const tables = catalog.tables.filter((table) => !isBookkeeping(table))
  const records = placesIn(tables).filter(isKeyColumn).map(recordOf)
  const owned = recordedMaps(syntax, `min(map) = max(map) and ${isNamed(syntax, 'min(map)', records)}`)
  // As a derived table, MySQL reads the records once and not for each mapping.
  const isOwned = `map in (select name from (${owned}) as owned) or ${isAmong(syntax, 'map', [...declared.keys()])}`
  const mappings = `select map, internal_key, case when ${isOwned} then 1 else 0 end as owned from ${MAPS}
where ${isUserMap(syntax, 'map')} and not (${isAmong(syntax, 'map', left)})`
  const isUnexplained = `(k.owned = 0 or ${isDistinctive(syntax, 'k.internal_key')})`
  const branches = sought.map(
    (maps, at) =>
      `when ${isUnexplained} and k.map not in (${maps.names(decisive?.(maps))}) and ${maps.hasRow('k')} then ${at}`,
  )
  return `select k.map, case ${branches.join('\n')} end as held from (${mappings}) as k`
}

/** Whether a map's entity could draw its keys from this column. */
function isKeyColumn({ table, column }: Place): boolean {
  const keys = [table.primaryKey, ...table.indexes.filter(({ unique }) => unique)]
  return keys.some((key) => key?.columns.includes(column.name))
}
