// A key map that does not follow a key is a suspect if it holds a row's key. A record that names another entity
// clears it, but only of short keys: counted numbers meet by chance, and UUIDs do not.
import { raw } from '@keywright/sql/internal'
import { isBookkeeping } from '../../catalog/bookkeeping.js'
import type { Catalog } from '../../catalog/catalog.js'
import { label } from '../../catalog/lookup.js'
import type { Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import { typedTable } from '../../catalog/typed-names.js'
import { type DraftedChange, hasEffect } from '../../changes/change.js'
import { guard } from '../../changes/draft/guards.js'
import type { Step } from '../../changes/draft/step.js'
import { MAPS } from '../../changes/keys/map-ids.js'
import { MAP_ENTRY } from '../../changes/user-maps/choices.js'
import { isAmong, isDistinctive, isUserMap, recordedMaps, recordOf } from '../../changes/user-maps/records.js'
import { isMappable, type UserMaps, userMapsOf } from '../../changes/user-maps/user-maps.js'
import { type MigrationConnection, readRows } from '../../connection.js'
import type { Suspect } from './model.js'
import type { Search } from './search.js'

/** The maps of each key whose values the change replaces. */
export function replacedKeyMaps(change: DraftedChange): UserMaps[] {
  if (!hasEffect(change, 'remapped', 'merged')) return []
  return userMapsOf(change.draft.catalog, change.request, change.keys.filter(isMappable))
}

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
      `select 1 from (${matches(catalog, sought, decisive)}) as matches where held is not null`,
    ),
  ]
}

export async function findSuspectMaps(
  connection: MigrationConnection,
  { catalog, keys, canFollow }: Search,
  sought: readonly UserMaps[],
): Promise<Suspect[]> {
  if (sought.length === 0) return []
  const { dialect } = catalog.syntax
  const name = dialect.selectBytes(raw('map')).text(dialect)
  const rows = await readRows(
    connection,
    `select ${name} as name, min(held) as held, count(*) as mappings, count(held) as found
    from (${matches(catalog, sought)}) as matches group by map having count(held) > 0 order by map`,
  )
  return rows.map((row): Suspect => {
    const entry = MAP_ENTRY + dialect.decodeBytes(row.name as string)
    const { key } = sought[Number(row.held)] as UserMaps
    const choices = canFollow ? [keys.length > 1 ? `${entry}=${typedTable(key.table)}` : entry] : []
    return {
      table: MAPS,
      column: entry,
      name: entry,
      reason: `The key map is not known to belong to ${label(key.table)} alone, and ${row.found} of its ${row.mappings} mappings lead to a ${placeLabel(key)}.`,
      sample: { values: Number(row.mappings), matches: Number(row.found) },
      choices,
      suggested: choices,
    }
  })
}

/** Each of the user's mappings, with `held`: the index of the key that it is suspected to hold, or null. */
function matches(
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
