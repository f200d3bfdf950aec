import { KeywrightError } from '@keywright/core'
import type { Catalog } from '../../../catalog/catalog.js'
import type { ChangeRequest } from '../../../changes/index.js'
import { planChange } from '../../../plan/plan-change.js'
import { refusal } from '../../../refusal.js'
import type { OnlinePlanOptions } from '../../online.js'
import type { OnlineChange } from './shape.js'

const KINDS: readonly ChangeRequest['kind'][] = ['widen', 'adopt', 'rekey', 'add-key', 'composite-key']

/** Throws `MIGRATION_REFUSED` unless this change can run online on this database, and `INVALID_OPTION` for a bad suffix. */
export function assertOnline(
  catalog: Catalog,
  change: ChangeRequest,
  options: OnlinePlanOptions,
): asserts change is OnlineChange {
  if (options.suffix !== undefined && !/^[\p{L}\p{N}_]{1,30}$/u.test(options.suffix))
    throw new KeywrightError(
      'INVALID_OPTION',
      '--suffix takes 1 to 30 letters, digits and underscores, as in _v2.',
    )
  if (!KINDS.includes(change.kind)) {
    const why =
      change.kind === 'key-map'
        ? 'renumbers rows, so it needs a maintenance window'
        : 'rewrites no row of yours'
    throw refusal(
      `--online is for widen, adopt, rekey, add-key and composite-key. ${change.kind} ${why}: run it without --online.`,
    )
  }
  if (catalog.dialect === 'postgres') {
    if (catalog.version[0] >= 14) return
    throw refusal('--online needs at least PostgreSQL 14, which can read a table in ranges of pages.')
  }
  const { steps } = planChange(catalog, change, options)
  const blocking = steps.flatMap(({ frozen, kind, lock, reason }, at) =>
    frozen || (kind !== 'session' && kind !== 'guard' && lock !== 'none') ? `\n  ${at + 1}. ${reason}` : [],
  )
  const which =
    blocking.length > 0 ? `these steps block writes:${blocking.join('')}` : 'there is nothing to do.'
  throw refusal(
    `--online needs PostgreSQL, and nothing was changed. On ${catalog.product}, ${which}\nRun it without --online, in a maintenance window.`,
  )
}
