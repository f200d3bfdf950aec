// Conditions on the names of Keywright's counters and maps. Those hold a table's name, whose case a server may ignore.
import { isAnySpelling, prefixEnd, raw } from '@keywright/sql/internal'
import type { Syntax } from '../../catalog/syntax.js'
import { bytes, inline } from './own-tables.js'

export function isNamed(syntax: Syntax, stored: string, names: readonly string[]): string {
  return names.length > 0 ? inline(syntax, isAnySpelling(syntax.dialect, raw(stored), names)) : '1 = 0'
}

/** `isNamed` for maps that start with `prefix`. Where case may be ignored, the range spares all other maps a scan. */
export function isOwnMap(syntax: Syntax, map: string, prefix: string, names: readonly string[]): string {
  const named = isNamed(syntax, map, names)
  if (!syntax.dialect.tableCase) return named
  return `${map} >= ${bytes(syntax, prefix)} and ${map} < ${bytes(syntax, prefixEnd(prefix))} and ${named}`
}
