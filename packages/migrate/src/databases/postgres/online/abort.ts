import type { OnlineStep } from '../../online.js'
import { dollarQuoted } from '../syntax.js'
import { allLocks } from './cut-over.js'
import type { Mirror } from './mirrors.js'
import { forgetOldKeys, HASH_JOINS } from './old-key-map.js'
import { type Shape, twoWayMaps } from './shape.js'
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
  const forget = twoWayMaps(shape).map(
    (map) =>
      `do ${dollarQuoted(`begin if to_regclass('${map.workTable}') is not null then ${forgetOldKeys(map)}; end if; end`)}`,
  )
  const removing = 'Drops the triggers, and the new columns with their indexes and constraints.'
  const forgetting = 'Forgets the new keys, and drops the work tables.'
  return [
    transaction('cleanup', removing, remove, allLocks(shape, mirrors)),
    transaction('cleanup', forgetting, [HASH_JOINS, ...forget, DROP_WORK], 'row locks'),
  ]
}
