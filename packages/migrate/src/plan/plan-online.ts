// What the online changes of every database share. The database says which steps reach the wanted shape while the
// application writes. Here that is tried against the rows, and put together as a plan.
import { KeywrightError } from '@keywright/core'
import type { Catalog } from '../catalog/catalog.js'
import { type DraftedChange, hasEffect } from '../changes/change.js'
import { appliesImmediately, inWords } from '../changes/draft/notes.js'
import { type ChangeRequest, changeOf, changes, draftChange } from '../changes/index.js'
import type { MigrationConnection } from '../connection.js'
import { databases } from '../databases/index.js'
import {
  FORMER_SUFFIX,
  needsOwnColumn,
  type OnlineOutline,
  type OnlinePlanner,
  type OnlinePlanOptions,
  type OnlineRun,
} from '../databases/online.js'
import { refusal } from '../refusal.js'
import type { Plan } from './model.js'
import { checkObstacles } from './obstacles.js'
import { lockingPlan, planChange } from './plan-change.js'
import { withSuspects } from './suspects/settle.js'
import { refuseOffenders, withCounts } from './try-plan.js'

/**
 * Plans an online change and tries it against the rows, changing nothing. `withJournal` makes a migration of a
 * locking plan. Throws `MIGRATION_REFUSED`.
 */
export async function planOnline(
  connection: MigrationConnection,
  catalog: Catalog,
  request: ChangeRequest,
  options: OnlinePlanOptions,
  withJournal: (locking: Plan, online?: OnlineRun) => Plan,
): Promise<Plan> {
  const { suffix } = options
  const planner = assertOnline(catalog, request, options)
  const change = draftChange(catalog, request, options)
  const locking = lockingPlan(change)
  if (change.onlineRefusal) throw refusal(change.onlineRefusal)
  // With a suffix the outcome is not the locking change's, so the journal must not call it that.
  const journalled = suffix === undefined ? withJournal(locking).steps : locking.steps
  const unlessMadeOnline = (run: OnlineRun): Plan => withJournal(locking, run)
  const outline = await planner.outline(
    connection,
    change,
    { ...locking, journalled, unlessMadeOnline },
    suffix,
  )
  // A column may be replaced online that the locking change leaves alone.
  checkObstacles(change.draft, outline?.edits ?? [])
  const settled = await withSuspects(connection, change, locking, options)
  if (!outline && locking.steps.some(({ kind }) => kind !== 'guard'))
    throw refusal(
      `"${change.title}" changes only a sequence or a counter, and rewrites no row. Run it without --online.`,
    )
  if (!outline) return { ...settled, steps: [] }
  await refuseOffenders(connection, { ...settled, steps: [...settled.steps, ...outline.guards] })
  const deploysLast = suffix === undefined && change.keys.some(needsOwnColumn)
  const deployAt = outline.online.deployAt ?? (deploysLast ? stepAfterCutOver(outline) : undefined)
  const notes = inWords(change.draft.notes.filter((note) => !appliesImmediately(note)))
  return {
    ...settled,
    steps: await withCounts(connection, catalog.syntax, outline.steps),
    down: [],
    includesSetup: true,
    tables: outline.tables,
    notes: [deploymentOf(change, deployAt !== undefined, planner), ...notes, ...outline.notes],
    warnings: [...settled.warnings, ...outline.warnings],
    online: { ...outline.online, deployAt },
  }
}

function stepAfterCutOver({ steps }: OnlineOutline): number {
  return steps.findIndex(({ action }) => action.kind === 'cut-over') + 1
}

function deploymentOf(change: DraftedChange, deploysLast: boolean, { takesSuffix }: OnlinePlanner): string {
  const sideBySide = takesSuffix ? ' With --suffix the two can run side by side.' : ''
  if (deploysLast)
    return `The old application runs until "keywright finish". Migrate and start the new one after that.${sideBySide}`
  return hasEffect(change, 'retyped')
    ? 'The application can run throughout. If its schema would read the wider keys as text, deploy the edited one before "keywright finish".'
    : 'Deploy the new application once apply has returned, and stop the old one before "keywright finish".'
}

/**
 * The suffix of a change that asks for none, if one of these migrations was generated with the first release's.
 * The project's schema then maps to such columns already.
 */
export async function suffixOfMigration(
  connection: MigrationConnection,
  catalog: Catalog,
  request: ChangeRequest,
  options: OnlinePlanOptions,
  migrations: readonly string[],
): Promise<string | undefined> {
  const candidates = migrations.filter((text) => text.includes(FORMER_SUFFIX))
  if (candidates.length === 0) return undefined
  try {
    const change = draftChange(catalog, request, options)
    if (!change.keys.some(needsOwnColumn)) return undefined
    const id = await databases[catalog.dialect].online?.formerId?.(connection, change)
    return id && candidates.some((text) => text.includes(id)) ? FORMER_SUFFIX : undefined
  } catch (error) {
    // The change is under way or done, and the journal knows its suffix. Or planning it will say what is wrong.
    if (error instanceof KeywrightError) return undefined
    throw error
  }
}

/** Throws `MIGRATION_REFUSED` unless this change can run online on this database, and `INVALID_OPTION` for a bad suffix. */
export function assertOnline(
  catalog: Catalog,
  request: ChangeRequest,
  options: OnlinePlanOptions,
): OnlinePlanner {
  if (options.suffix !== undefined && !/^[\p{L}\p{N}_]{1,30}$/u.test(options.suffix))
    throw new KeywrightError(
      'INVALID_OPTION',
      '--suffix takes 1 to 30 letters, digits and underscores, as in _v2.',
    )
  const { kind, neverOnline } = changeOf(request)
  if (neverOnline) {
    const kinds = changes.filter((each) => !each.neverOnline).map((each) => each.kind)
    const listed = new Intl.ListFormat('en-GB').format(kinds)
    throw refusal(`--online is for ${listed}. ${kind} ${neverOnline}: run it without --online.`)
  }
  const planner = databases[catalog.dialect].online
  if (!planner) throw noOnlineSteps(catalog, planChange(catalog, request, options))
  planner.checkServer(catalog)
  if (options.suffix !== undefined && !planner.takesSuffix)
    throw refusal(
      `${catalog.product} cannot run the old and the new application side by side. Leave --suffix out.`,
    )
  return planner
}

function noOnlineSteps({ product }: Catalog, { steps }: Plan): KeywrightError {
  const able = Object.values(databases).flatMap(({ online }) => online?.product ?? [])
  const blocking = steps.flatMap(({ frozen, kind, lock, reason }, at) =>
    frozen || (kind !== 'session' && kind !== 'guard' && lock !== 'none') ? `\n  ${at + 1}. ${reason}` : [],
  )
  const which =
    blocking.length > 0 ? `these steps block writes:${blocking.join('')}` : 'there is nothing to do.'
  return refusal(
    `--online needs ${able.join(', ')}, and nothing was changed. On ${product}, ${which}\nRun it without --online, in a maintenance window.`,
  )
}
