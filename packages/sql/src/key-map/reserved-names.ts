// Some maps in `keywright_key_maps` are Keywright's own records. The run-time library and migrations both use them.
import type { TableName } from '../dialect/dialect.js'

/** `rekey:<table>` leads from each key that a row has had to the one that it has now. */
export const REKEY_PREFIX = 'rekey:'

/**
 * `maps-of:<table>.<column>` lists the maps that hold that column's keys. A row has a map's name as its key, and
 * a random token as its id. The prefix alone lists the maps that had mappings before any entity was recorded.
 */
export const OWNER_PREFIX = 'maps-of:'

/**
 * `shadow-of:<table>` exists while an online change gives the table a second key column. Its ids are
 * `column:<the new column>`, and `left:<map>` for each map that does not follow.
 */
export const SHADOW_PREFIX = 'shadow-of:'

export const RESERVED_PREFIXES: readonly string[] = [REKEY_PREFIX, OWNER_PREFIX, SHADOW_PREFIX]

export function isReserved(map: string): boolean {
  return RESERVED_PREFIXES.some((prefix) => map.startsWith(prefix))
}

/** The first name after all those that start with a prefix, so that an index can find them. */
export function prefixEnd(prefix: string): string {
  return prefix.replace(/:$/, ';')
}

/** A table in these names. `home` is the schema of Keywright's tables, where that is known. */
export function recordedName({ schema, name }: TableName, home?: string): string {
  return schema === undefined || schema === (home ?? 'public') ? name : `${schema}.${name}`
}
