// The old application goes on making keys while an online change runs. These keep the new ones apart from them.
import type { Column } from '../catalog/model.js'
import type { Syntax } from '../catalog/syntax.js'
import { declaredRange, familyOf } from '../catalog/types.js'
import type { WantedKey } from '../changes/change.js'
import type { Draft } from '../changes/draft/draft.js'
import { highestOf } from '../changes/keys/counters.js'
import { OldKeys } from '../changes/keys/old-keys.js'

/** How many further keys the old application may make before the cut-over. `column` takes the new keys. */
export function spareKeys(column: Column): number {
  return declaredRange(column)[1] > 2n ** 32n ? 1_000_000_000 : 100_000_000
}

/** The integers that a counter's keys must lie above, so that none is another row's old key. */
export function oldIntegers(draft: Draft, root: WantedKey, column: Column): string[] {
  const { syntax } = draft
  if (root.effect !== 'remapped') return []
  const earlier = new OldKeys(draft, root).highestInteger()
  const stored = asInteger(syntax, syntax.quote(root.column.name), root.column)
  if (stored === undefined) return [earlier]
  const highest = `(select max(${stored}) from ${syntax.table(root.table)})`
  if (familyOf(root.column) !== 'integer') return [earlier, `${highest} + ${spareKeys(column)}`]
  const issued = syntax.highestIssued(root.table, root.column)
  return [earlier, `${highestOf(syntax, [highest, issued])} + ${spareKeys(column)}`]
}

/** The integer that a key would be taken for in an integer column. Absent for a type that never is. */
export function asInteger(syntax: Syntax, key: string, column: Column): string | undefined {
  if (familyOf(column) === 'integer') return key
  if (familyOf(column) !== 'text') return undefined
  return `(case when ${syntax.isDigits(syntax.toText(key, column), 18)} then ${syntax.int64(key)} end)`
}

export function unguardedReferences(columns: readonly string[]): string {
  return `No foreign key protects ${columns.join(', ')}. An old key is refused there while "keywright finish" runs. One that is stored later refers to no row, so stop the old application before "finish" returns. "keywright verify" finds such values.`
}
