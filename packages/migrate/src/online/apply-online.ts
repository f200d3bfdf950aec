import type { Change } from '../change.js'
import type { MigrationConnection } from '../connection.js'
import { setupSteps } from '../plan/own-tables.js'
import { refusal } from '../refusal.js'
import { type Entry, Journal } from '../run/journal.js'
import { isInPlace, signatureOf, unfinished } from '../run/last-run.js'
import { locked } from '../run/lock.js'
import type { ApplyResult, PreparedChange } from '../run/model.js'
import { catalogFor } from '../run/prepare.js'
import type { Listener } from '../run/run-steps.js'
import { dependentsOf } from '../run/verify.js'
import type { OnlineOptions, OnlinePlanOptions, Pace } from './model.js'
import { assertOnline, planOnline } from './plan/plan-online.js'
import { assertCanSeeLag } from './run/batches.js'
import { type OnlineRun, runUntilReady } from './run/run-online.js'
import { Session } from './run/session.js'

function signatureOnline(change: Change, { suffix = '_new' }: OnlinePlanOptions): string {
  return `online ${suffix} ${signatureOf(change)}`
}

/**
 * The plan of an online change. If this database has begun or just made it, that is the journal's plan, since
 * the schema no longer shows where it started. Changes nothing. Throws `MIGRATION_REFUSED`.
 */
export async function prepareOnline(
  connection: MigrationConnection,
  change: Change,
  options: OnlinePlanOptions = {},
): Promise<PreparedChange> {
  const catalog = await catalogFor(connection, change, options)
  assertOnline(catalog, change, options)
  const last = await new Journal(connection, catalog).latest()
  const same = last?.record.signature === signatureOnline(change, options)
  if (last?.state === 'unfinished' && !same) throw unfinished(last)
  if (last && same && (last.state === 'unfinished' || isInPlace(catalog, last)))
    return { plan: last.record.plan }
  return planOnline(connection, catalog, change, options)
}

/**
 * Expands, backfills and validates while the application writes, and returns once both shapes are in step.
 * Running it again resumes it. The change stays unfinished until `finishChange` or `abortChange`.
 * Throws `MIGRATION_REFUSED` or `MIGRATION_FAILED`.
 */
export async function applyOnline(
  connection: MigrationConnection,
  change: Change,
  options: OnlineOptions = {},
): Promise<ApplyResult> {
  const session = new Session(connection, options)
  if (connection.dialect !== 'postgres')
    assertOnline(await catalogFor(connection, change, options), change, options)
  return locked(connection, async () => {
    const catalog = await catalogFor(connection, change, options)
    assertOnline(catalog, change, options)
    await assertCanSeeLag(session)
    const journal = new Journal(connection, catalog)
    const last = await journal.latest()
    const signature = signatureOnline(change, options)
    if (last?.state === 'unfinished') {
      const { plan } = last.record
      if (last.record.signature !== signature) throw unfinished(last)
      if ((await options.confirm?.({ plan }, last.progress.step)) === false)
        return { outcome: 'declined', plan }
      await withOnlineRun(journal, last, options, runUntilReady)
      return { outcome: 'resumed', plan }
    }
    if (last?.record.signature === signature && isInPlace(catalog, last))
      return { outcome: 'unchanged', plan: last.record.plan }
    const { plan } = await session.enter(undefined, () => planOnline(connection, catalog, change, options))
    if (!plan.online) return { outcome: 'unchanged', plan }
    if ((await options.confirm?.({ plan }, undefined)) === false) return { outcome: 'declined', plan }
    await session.commit(setupSteps(journal.syntax).flatMap(({ sql }) => sql))
    const entry = await journal.start({ signature, plan, dependents: dependentsOf(catalog, plan) })
    await withOnlineRun(journal, entry, options, runUntilReady)
    return { outcome: 'applied', plan }
  })
}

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
