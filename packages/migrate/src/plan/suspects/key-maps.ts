import { raw } from '@keywright/sql/internal'
import { label, typedTable } from '../../catalog/lookup.js'
import { placeLabel } from '../../catalog/references.js'
import { type DraftedChange, hasEffect } from '../../changes/change.js'
import { MAPS } from '../../changes/draft/own-tables.js'
import { MAP_ENTRY } from '../../changes/user-maps/choices.js'
import { mappingsWithMatches } from '../../changes/user-maps/suspect-maps.js'
import { isMappable, type UserMaps, userMapsOf } from '../../changes/user-maps/user-maps.js'
import { type MigrationConnection, readRows } from '../../connection.js'
import type { Suspect } from './model.js'
import type { Search } from './search.js'

/** The maps of each key whose values the change replaces. */
export function replacedKeyMaps(change: DraftedChange): UserMaps[] {
  if (!hasEffect(change, 'remapped', 'merged')) return []
  return userMapsOf(change.draft.catalog, change.request, change.keys.filter(isMappable))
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
    from (${mappingsWithMatches(sought)}) as matches group by map having count(held) > 0 order by map`,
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
