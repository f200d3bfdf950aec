import type { Catalog } from '../catalog/catalog.js'
import { setupSteps } from '../changes/draft/own-tables.js'
import type { ChangeRequest } from '../changes/index.js'
import type { MigrationConnection } from '../connection.js'
import { DEFAULT_SUFFIX, type OnlineOptions, type OnlinePlanOptions, type Pace } from '../databases/online.js'
import { planOnline } from '../databases/postgres/online/plan-online.js'
import { assertCanSeeLag } from '../databases/postgres/online/run/replicas.js'
import { assertBeforeCutOver, runUntilReady } from '../databases/postgres/online/run/run-online.js'
import type { OnlineRun } from '../databases/postgres/online/run/run-step.js'
import { Session } from '../databases/postgres/online/run/session.js'
import { assertOnline } from '../databases/postgres/online/supported.js'
import { refusal } from '../refusal.js'
import { type Entry, Journal } from './journal.js'
import { isInPlace, signatureOf, unfinished } from './last-run.js'
import { locked } from './lock.js'
import type { ApplyResult, PreparedChange } from './model.js'
import { catalogFor } from './read-catalog.js'
import type { Listener } from './run-steps.js'
import { dependentsOf } from './verify.js'

function signatureOnline(change: ChangeRequest, { suffix = DEFAULT_SUFFIX }: OnlinePlanOptions): string {
  return `online ${suffix} ${signatureOf(change)}`
}

/** The last run, if it is of this very change and unfinished or still in place. Refuses while another is unfinished. */
async function earlierRun(journal: Journal, catalog: Catalog, signature: string): Promise<Entry | undefined> {
  const last = await journal.latest()
  const same = last?.record.signature === signature
  if (last?.state !== 'unfinished') return same && isInPlace(catalog, last) ? last : undefined
  if (!same) throw unfinished(last)
  return last
}

/**
 * The plan of an online change. If this database has begun or just made it, that is the journal's plan, since
 * the schema no longer shows where it started. Changes nothing. Throws `MIGRATION_REFUSED`.
 */
export async function prepareOnline(
  connection: MigrationConnection,
  change: ChangeRequest,
  options: OnlinePlanOptions = {},
): Promise<PreparedChange> {
  const catalog = await catalogFor(connection, change, options)
  assertOnline(catalog, change, options)
  const earlier = await earlierRun(
    new Journal(connection, catalog),
    catalog,
    signatureOnline(change, options),
  )
  return { plan: earlier?.record.plan ?? (await planOnline(connection, catalog, change, options)) }
}

/**
 * Expands, backfills and validates while the application writes, and returns once both shapes are in step.
 * Running it again resumes it. The change stays unfinished until `finishChange` or `abortChange`.
 * Throws `MIGRATION_REFUSED` or `MIGRATION_FAILED`.
 */
export function applyOnline(
  connection: MigrationConnection,
  change: ChangeRequest,
  options: OnlineOptions = {},
): Promise<ApplyResult> {
  return locked(connection, async () => {
    const catalog = await catalogFor(connection, change, options)
    assertOnline(catalog, change, options)
    const session = new Session(connection, options)
    await assertCanSeeLag(session)
    const journal = new Journal(connection, catalog)
    const signature = signatureOnline(change, options)
    const earlier = await earlierRun(journal, catalog, signature)
    const plan =
      earlier?.record.plan ??
      (await session.enter(undefined, () => planOnline(connection, catalog, change, options)))
    if (!plan.online || earlier?.state === 'done') return { outcome: 'unchanged', plan }
    if (earlier) assertBeforeCutOver(earlier)
    if ((await options.confirm?.({ plan }, earlier?.progress.step)) === false)
      return { outcome: 'declined', plan }
    if (!earlier) await session.commit(setupSteps(journal.syntax).flatMap(({ sql }) => sql))
    const entry =
      earlier ?? (await journal.start({ signature, plan, dependents: dependentsOf(catalog, plan) }))
    await withOnlineRun(journal, entry, options, runUntilReady)
    return { outcome: earlier ? 'resumed' : 'applied', plan }
  })
}

/** Runs `work` on the journal's online change, under the session's settings. */
export function withOnlineRun<T>(
  journal: Journal,
  entry: Entry,
  options: Pace & Listener,
  work: (run: OnlineRun) => Promise<T>,
): Promise<T> {
  const { online, title } = entry.record.plan
  if (!online) throw refusal(`"${title}" is no online change.`)
  const session = new Session(journal.connection, options)
  const { onProgress = (): void => {} } = options
  return session.enter(online.searchPath, () => work({ session, journal, entry, online, onProgress }))
}
