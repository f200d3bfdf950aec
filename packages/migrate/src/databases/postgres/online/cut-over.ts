import type { Strategy } from '@keywright/core'
import { columnOf } from '../../../catalog/lookup.js'
import { topOf } from '../../../catalog/partitions.js'
import { hasEffect } from '../../../changes/change.js'
import { droppedTriggers, type Edit } from '../../../changes/draft/reshape.js'
import { keepHighMark } from '../../../changes/keys/generators.js'
import { type Locks, type OnlineStep, WORK } from '../../online.js'
import { dropGenerator, dropTrigger } from '../alter-table.js'
import { copiedParts, noteNames, restoreNames } from '../partition-names.js'
import { alterColumn, syntax } from '../syntax.js'
import { becomingRequired } from './check-mirrors.js'
import { sameTrees, unmarkTrees, whilePartition } from './children.js'
import { constantOf } from './filling.js'
import type { Mirror } from './mirror.js'
import { replaceColumn } from './old-columns.js'
import { stillAsPlanned } from './originals.js'
import { NAMES } from './partition-mirrors.js'
import { lockSequences } from './sequences.js'
import { addedIn, everyEdit, ownPairsIn, replacingMaps, type Shape } from './shape.js'
import { handOverKeys, refuseOldKeys } from './stale-keys.js'
import { locking, RETIRED, transaction } from './step.js'
import { dropTriggers } from './triggers.js'
import { sharedMapsOf } from './user-maps.js'

/**
 * Any change to a schema makes every connection plan anew. Otherwise a PL/pgSQL function that has read `new.id`
 * would go on expecting its old type, and fail.
 */
const FORGET_PLANS = `revoke all on schema ${WORK} from public`

/** A lock on a partitioned table covers the partitions that it has by then. */
export function allLocks({ draft, edits }: Shape, mirrors: readonly Mirror[]): Locks {
  const tables = [...edits.map(({ before }) => before), ...mirrors.flatMap((mirror) => mirror.tables)]
  return locking(
    'access exclusive',
    tables.map((table) => topOf(draft.catalog, table)),
  )
}

/**
 * Changes only the catalog, and leaves the old columns and their plain indexes to the cleanup. Each shadow first
 * takes its old column's name, so that views and policies can be restored from their own text; they then follow
 * it through `renames`.
 */
export function cutOver(shape: Shape, mirrors: readonly Mirror[], renames: readonly string[]): OnlineStep {
  const { draft, edits } = shape
  // Where keys get new values, earlier steps have recorded all but how far the old generator has got.
  const marks = replacingMaps(shape).flatMap(
    ({ root }) => keepHighMark(syntax, root, root.strategy as Strategy) ?? [],
  )
  const seeds = hasEffect(shape, 'retyped', 'handed-over') ? draft.up : { record: marks, closing: [] }
  const originals = mirrors.flatMap(({ original }) => original ?? [])
  const copied = copiedParts(draft.catalog, everyEdit(shape))
  const checks = [...sameTrees(shape), ...stillAsPlanned(shape, originals), ...noteNames(copied, NAMES)]
  const swap = [
    ...checks,
    ...unmarkTrees(shape),
    ...dropTriggers(shape),
    ...mirrors.toReversed().flatMap(({ retire = [] }) => retire),
    ...lockSequences(shape),
    ...seeds.record.flatMap(({ sql }) => sql),
    ...handOverKeys(shape),
    ...everyEdit(shape).flatMap((edit) => requireColumns(shape, edit)),
    ...edits.flatMap((edit) => settleColumns(shape, edit)),
    ...mirrors.flatMap(({ promote }) => promote),
    ...restoreNames(copied, NAMES, RETIRED),
    ...seeds.closing.flatMap(({ sql }) => sql),
    ...refuseOldKeys(shape),
    ...sharedMapsOf(shape).flatMap((each) => each.cutOver()),
    FORGET_PLANS,
  ]
  const reason = 'Cuts over: drops the triggers, and puts the new shape in the place of the old.'
  return {
    ...transaction('cut-over', reason, [...swap, ...renames], allLocks(shape, mirrors)),
    action: { kind: 'cut-over', lockAt: checks.length, restoreAt: swap.length },
  }
}

function requireColumns(shape: Shape, edit: Edit): string[] {
  const required = becomingRequired(shape, edit).map((name) => alterColumn(edit.before, name, 'set not null'))
  return whilePartition(edit.before, required)
}

function settleColumns(shape: Shape, edit: Edit): string[] {
  const table = edit.before
  const pairs = ownPairsIn(shape, table)
  return [
    ...droppedTriggers(edit).flatMap((trigger) => dropTrigger(table, trigger)),
    ...addedIn(edit).flatMap((added) =>
      constantOf(edit, added) === undefined ? [] : alterColumn(table, added.name, 'drop default'),
    ),
    ...table.columns
      .filter((old) => !old.inherited && !pairs.some((pair) => pair.old === old))
      .flatMap((old) => dropGenerator(syntax.table(table), old, columnOf(edit.after, old.name) ?? old)),
    ...pairs.flatMap((pair) => replaceColumn(shape, pair)),
  ]
}
