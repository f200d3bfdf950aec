import type { Strategy } from '@keywright/core'
import { label } from '../../catalog/lookup.js'
import { type Follower, placeLabel, placesOf } from '../../catalog/references.js'
import { familyOf } from '../../catalog/types.js'
import { refusal } from '../../refusal.js'
import type { Draft } from '../draft/draft.js'
import { roleOfKeys } from '../versions/column-roles.js'
import { refitVersionTriggers } from '../versions/version-trigger.js'
import { keepHighMark, otherUsers, resumeGenerator, sequenceOf } from './generators.js'
import { requireKey, tryTriggers } from './require-key.js'

/**
 * What `adopt` and `rekey` do once the draft has taken a key's generator away: they keep how far it had got for
 * the way back, and fit the table's triggers to the strategy.
 */
export function handOver(draft: Draft, root: Follower, strategy: Strategy): void {
  const { table, column } = root
  nameOtherUsers(draft, root)
  const mark = keepHighMark(draft.syntax, root, strategy)
  if (mark) {
    draft.needsSetup = true
    draft.up.record.push(mark)
  }
  for (const place of placesOf(root).filter((each) => familyOf(each.column) === 'integer'))
    draft.down.closing.push(...resumeGenerator(draft, place, place === root ? strategy : undefined))
  refitVersionTriggers(draft, table, { table, column: column.name, role: roleOfKeys(strategy) })
  // A change that rewrites rows begins with triggers of its own.
  if (requireKey(draft, table, column.name) && draft.up.valuesOf(table).size === 0) tryTriggers(draft, table)
}

function nameOtherUsers(draft: Draft, root: Follower): void {
  const { generator } = root.column
  const sequence = sequenceOf(draft.catalog, root.column)
  if (!sequence) return
  const others = otherUsers(draft.catalog, root).map(placeLabel).join(', ')
  if (generator?.kind === 'identity' && !generator.owned) {
    throw refusal(
      `${others || 'Something else'} uses ${label(sequence)}, which would go with the identity of ${placeLabel(root)}. Give it a sequence of its own first.`,
    )
  }
  if (others === '') return
  draft.notes.push(['sequence-stays', label(sequence), others, placeLabel(root)])
}
