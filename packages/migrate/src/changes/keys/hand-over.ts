import type { Strategy } from '@keywright/core'
import { type Follower, placesOf } from '../../catalog/references.js'
import { familyOf } from '../../catalog/types.js'
import type { Draft } from '../draft/draft.js'
import { refitVersionTriggers, roleOfKeys } from '../versions/version-trigger.js'
import { keepHighMark, nameOtherUsers, resumeGenerator } from './generators.js'
import { isFilled } from './kept-default.js'
import { requireKey } from './require-key.js'

/**
 * What `adopt` and `rekey` do once the draft has settled a key's generator: they keep how far it had got for
 * the way back, and fit the table's triggers to the strategy.
 */
export function handOver(draft: Draft, root: Follower, strategy: Strategy): void {
  const { table, column } = root
  const keepsDefault = isFilled(draft.currentColumn(root))
  if (!keepsDefault) nameOtherUsers(draft, root)
  const mark = keepHighMark(draft.syntax, root, strategy)
  if (mark) draft.up.record.push(mark)
  for (const place of placesOf(root).filter((each) => familyOf(each.column) === 'integer'))
    draft.down.closing.push(...resumeGenerator(draft, place, place === root ? strategy : undefined))
  refitVersionTriggers(draft, table, { table, column: column.name, role: roleOfKeys(strategy) })
  if (!keepsDefault) requireKey(draft, table, column.name)
}
