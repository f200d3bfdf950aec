import type { ChangeRequest } from '../changes/index.js'
import type { MigrationConnection } from '../connection.js'
import { databases } from '../databases/index.js'
import type { Pace } from '../databases/online.js'
import {
  assertBeforeCutOver,
  assertFinishable,
  runAbort,
  runFinish,
} from '../databases/postgres/online/run/run-online.js'
import { refusal } from '../refusal.js'
import { withOnlineRun } from './apply-online.js'
import { runAtomically } from './atomic.js'
import { type Entry, Journal } from './journal.js'
import { isInPlace, signatureOf, unfinished } from './last-run.js'
import { locked } from './lock.js'
import type { AbortOptions, ApplyOptions, ApplyResult, ChangeStatus, Verification } from './model.js'
import { prepareOn } from './prepare.js'
import { catalogFor } from './read-catalog.js'
import type { Listener } from './run-steps.js'
import { runStepwise, undo } from './stepwise.js'
import { dependentsOf, verify } from './verify.js'

/**
 * Plans a change, runs it and verifies it, under a lock against a second run. Running the same change again
 * resumes it if it was cut short, and does nothing if it was the last one to finish. It always creates
 * Keywright's own tables, for the journal. Throws `MIGRATION_REFUSED` or `MIGRATION_FAILED`.
 */
export function applyChange(
  connection: MigrationConnection,
  change: ChangeRequest,
  options: ApplyOptions = {},
): Promise<ApplyResult> {
  return locked(connection, async () => {
    const catalog = await catalogFor(connection, change, options)
    const journal = new Journal(connection, catalog)
    const last = await journal.latest()
    const signature = signatureOf(change)
    if (last?.state === 'unfinished') {
      if (last.record.signature === signature) return resume(journal, last, options)
      throw unfinished(last)
    }
    if (last?.record.signature === signature && isInPlace(catalog, last))
      return { outcome: 'unchanged', plan: last.record.plan }
    const prepared = await prepareOn(connection, catalog, change, options)
    const { plan } = prepared
    if (plan.steps.length === 0) return { outcome: 'unchanged', ...prepared }
    if ((await options.confirm?.(prepared, undefined)) === false) return { outcome: 'declined', ...prepared }
    const record = { signature, plan, dependents: dependentsOf(catalog, plan) }
    if (!databases[connection.dialect].fingerprint) {
      return {
        outcome: 'applied',
        ...prepared,
        verification: await runAtomically(journal, record, last, options),
      }
    }
    await journal.create()
    return {
      outcome: 'applied',
      ...prepared,
      verification: await runStepwise(journal, await journal.start(record), options),
    }
  })
}

/** Completes the unfinished change, if there is one. An online change verifies and cuts over. */
export async function finishChange(
  connection: MigrationConnection,
  options: Listener & Pace & Pick<ApplyOptions, 'confirm'> = {},
): Promise<ApplyResult> {
  const result = await withUnfinished(connection, async (journal, entry): Promise<ApplyResult> => {
    const { plan } = entry.record
    if (!plan.online) return resume(journal, entry, options)
    assertFinishable(entry)
    if ((await options.confirm?.({ plan }, entry.progress.step)) === false)
      return { outcome: 'declined', plan }
    return { outcome: 'resumed', plan, verification: await withOnlineRun(journal, entry, options, runFinish) }
  })
  return result ?? { outcome: 'unchanged' }
}

/** Takes the unfinished change back, if there is one. Throws `MIGRATION_REFUSED` once it can only be finished. */
export function abortChange(
  connection: MigrationConnection,
  options: AbortOptions & Listener & Pace = {},
): Promise<ChangeStatus | undefined> {
  return withUnfinished(connection, async (journal, entry) => {
    const { plan } = entry.record
    if (plan.online) assertBeforeCutOver(entry)
    await options.confirm?.(plan)
    if (plan.online) await withOnlineRun(journal, entry, options, runAbort)
    else if (!(await undo(journal, entry))) {
      throw refusal(
        `"${plan.title}" has begun to replace the old columns, and can only go on. Run "keywright finish".`,
      )
    }
    return (await journal.statuses()).find(({ id }) => id === entry.id)
  })
}

function withUnfinished<T>(
  connection: MigrationConnection,
  work: (journal: Journal, entry: Entry) => Promise<T>,
): Promise<T | undefined> {
  return locked(connection, async () => {
    const journal = await openJournal(connection)
    const last = await journal.latest()
    return last?.state === 'unfinished' ? work(journal, last) : undefined
  })
}

/** The changes that were applied, newest first. Migrations that an ORM ran are not among them. */
export async function changeStatus(connection: MigrationConnection): Promise<ChangeStatus[]> {
  return (await openJournal(connection)).statuses()
}

/** Compares the database with its state before the last applied change; `undefined` if there was none. */
export async function verifyChange(connection: MigrationConnection): Promise<Verification | undefined> {
  const journal = await openJournal(connection)
  const last = await journal.latest()
  if (last?.state !== 'unfinished') return last && verify(journal, last, false)
  const { title } = last.record.plan
  const message = `"${title}" is unfinished. Run "keywright finish" or "keywright abort".`
  return { title, ok: false, checks: [{ kind: 'constraints', table: '', ok: false, message }], left: [] }
}

async function openJournal(connection: MigrationConnection): Promise<Journal> {
  return new Journal(connection, await catalogFor(connection))
}

async function resume(journal: Journal, entry: Entry, options: ApplyOptions): Promise<ApplyResult> {
  const { plan } = entry.record
  if ((await options.confirm?.({ plan }, entry.progress.step)) === false) return { outcome: 'declined', plan }
  return { outcome: 'resumed', plan, verification: await runStepwise(journal, entry, options) }
}
