// SQL on the records that say which entity a key map belongs to. The run-time library writes them.
import { OWNER_PREFIX, prefixEnd, RESERVED_PREFIXES } from '@keywright/sql/internal'
import type { Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import type { Syntax } from '../../catalog/syntax.js'
import { isOwnMap } from '../draft/own-names.js'
import { bytes, MAPS } from '../draft/own-tables.js'

/** The name under which the maps of a key column are listed. */
export function recordOf(key: Place): string {
  return OWNER_PREFIX + placeLabel(key)
}

export function isAmong(syntax: Syntax, value: string, names: readonly string[]): string {
  return names.length > 0 ? `${value} in (${names.map((name) => bytes(syntax, name)).join(', ')})` : '1 = 0'
}

/** Written as ranges, so that the large maps of earlier re-keys are not read. */
export function isUserMap(syntax: Syntax, map: string): string {
  const outside = (prefix: string): string =>
    `(${map} < ${bytes(syntax, prefix)} or ${map} >= ${bytes(syntax, prefixEnd(prefix))})`
  return RESERVED_PREFIXES.map(outside).join(' and ')
}

/** Selects, as `name`, the maps whose records meet a condition on the group. */
export function recordedMaps(syntax: Syntax, having: string): string {
  const isRecord = `map >= ${bytes(syntax, OWNER_PREFIX)} and map < ${bytes(syntax, prefixEnd(OWNER_PREFIX))}`
  return `select internal_key as name from ${MAPS} where ${isRecord} group by internal_key having ${having}`
}

/** Whether a stored key is too long to equal another table's key by chance, as counted numbers do. */
export function isDistinctive(syntax: Syntax, stored: string): string {
  return `${syntax.byteLength(stored)} > 10`
}

export function addRecord(syntax: Syntax, key: Place, map: string): string {
  return `insert into ${MAPS} (map, external_id, internal_key) values (${bytes(syntax, recordOf(key))}, ${syntax.randomUuid}, ${bytes(syntax, map)})`
}

/** Gives records new tokens. A running process then stores no mapping until it has looked at the column again. */
export function renewTokens(syntax: Syntax, records: readonly string[]): string {
  return `update ${MAPS} set external_id = ${syntax.randomUuid} where ${isOwnMap(syntax, 'map', OWNER_PREFIX, records)}`
}

/** For a key column that takes another name. */
export function moveRecords(syntax: Syntax, from: string, to: string): string {
  return `update ${MAPS} set map = ${bytes(syntax, to)}, external_id = ${syntax.randomUuid} where ${isOwnMap(syntax, 'map', OWNER_PREFIX, [from])}`
}
