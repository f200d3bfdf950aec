import type { OnlineStep } from '../../online.js'
import { dollarQuoted } from '../syntax.js'
import { allLocks } from './cut-over.js'
import { mapTable } from './maps.js'
import type { Mirror } from './mirrors.js'
import { forgetOldKeys, HASH_JOINS } from './old-key-map.js'
import type { Shape } from './shape.js'
import { DROP_WORK, transaction } from './step.js'
import { dropTriggers } from './triggers.js'
import { sharedMapsOf } from './user-maps.js'

/** One transaction, as a writer of the new shape must fail from the moment that its triggers are gone. */
export function abortSteps(shape: Shape, mirrors: readonly Mirror[]): OnlineStep[] {
  const remove = [
    ...dropTriggers(shape),
    ...mirrors.toReversed().flatMap(({ abort }) => abort),
    ...sharedMapsOf(shape).flatMap((each) => each.abort()),
  ]
  const forget = (shape.change.kind === 'add-key' ? [] : shape.maps).map(
    (map) =>
      `do ${dollarQuoted(`begin if to_regclass('${mapTable(map)}') is not null then ${forgetOldKeys(map, mapTable(map))}; end if; end`)}`,
  )
  return [
    transaction(
      'cleanup',
      'Drops the triggers, and the new columns with their indexes and constraints.',
      remove,
      allLocks(shape, mirrors),
    ),
    transaction(
      'cleanup',
      'Forgets the new keys, and drops the work tables.',
      [HASH_JOINS, ...forget, DROP_WORK],
      'row locks',
    ),
  ]
}
