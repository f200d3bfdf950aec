import { definitionOf } from '@keywright/core/internal'
import type { Change } from '../change.js'
import type { MigrationConnection } from '../connection.js'
import { engines } from '../engine/index.js'
import { refusal } from '../refusal.js'
import { ANOTHER_RUN, runAtomically } from './atomic.js'
import { type Entry, Journal } from './journal.js'
import type { AbortOptions, ApplyOptions, ApplyResult, ChangeStatus, Verification } from './model.js'
import { catalogFor, prepareOn } from './prepare.js'
import type { Listener } from './run-steps.js'
import { runStepwise, undo } from './stepwise.js'
import { constraintChecks, dependentsOf, verify } from './verify.js'

/**
 * Plans a change, runs it and verifies it, under a lock against a second run. Running the same change again
 * resumes it if it was cut short, and does nothing if it was the last one to finish. It always creates
 * Keywright's own tables, for the journal. Throws `MIGRATION_REFUSED` or `MIGRATION_FAILED`.
 */
export function applyChange(
  connection: MigrationConnection,
  change: Change,
  options: ApplyOptions = {},
): Promise<ApplyResult> {
  return locked(connection, async () => {
    const catalog = await catalogFor(connection, change, options)
    const journal = new Journal(connection, catalog)
    const last = await journal.latest()
    const signature = signatureOf(change)
    if (last?.state === 'unfinished') {
      if (last.record.signature === signature) return resume(journal, last, options)
      throw refusal(
        `"${last.record.plan.title}" is unfinished. Run "keywright finish" or "keywright abort" first.`,
      )
    }
    // A run that was killed as it committed must not re-key its tables a second time.
    if (last?.record.signature === signature && last.record.plan.tables.length > 0) {
      const { plan } = last.record
      if (constraintChecks(catalog, plan).every((check) => check.ok)) return { outcome: 'unchanged', plan }
    }
    const prepared = await prepareOn(connection, catalog, change, options)
    const { plan } = prepared
    if (plan.steps.length === 0) return { outcome: 'unchanged', ...prepared }
    if ((await options.confirm?.(prepared, undefined)) === false) return { outcome: 'declined', ...prepared }
    const record = { signature, plan, dependents: dependentsOf(catalog, plan) }
    if (!engines[connection.dialect].fingerprint) {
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

/** Resumes the unfinished change, if there is one. */
export function finishChange(
  connection: MigrationConnection,
  options: Listener & Pick<ApplyOptions, 'confirm'> = {},
): Promise<ApplyResult> {
  return locked(connection, async () => {
    const journal = await openJournal(connection)
    const last = await journal.latest()
    return last?.state === 'unfinished' ? resume(journal, last, options) : { outcome: 'unchanged' }
  })
}

/** Takes the unfinished change back, if there is one. Throws `MIGRATION_REFUSED` once it can only be finished. */
export function abortChange(
  connection: MigrationConnection,
  options: AbortOptions = {},
): Promise<ChangeStatus | undefined> {
  return locked(connection, async () => {
    const journal = await openJournal(connection)
    const last = await journal.latest()
    if (last?.state !== 'unfinished') return undefined
    await options.confirm?.(last.record.plan)
    if (await undo(journal, last)) return (await journal.statuses()).find(({ id }) => id === last.id)
    throw refusal(
      `"${last.record.plan.title}" has begun to replace the old columns, and can only go on. Run "keywright finish".`,
    )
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
  return { title, ok: false, checks: [{ kind: 'constraints', table: '', ok: false, message }] }
}

async function openJournal(connection: MigrationConnection): Promise<Journal> {
  return new Journal(connection, await catalogFor(connection))
}

async function resume(journal: Journal, entry: Entry, options: ApplyOptions): Promise<ApplyResult> {
  const { plan } = entry.record
  if ((await options.confirm?.({ plan }, entry.progress.step)) === false) return { outcome: 'declined', plan }
  return { outcome: 'resumed', plan, verification: await runStepwise(journal, entry, options) }
}

async function locked<T>(connection: MigrationConnection, work: () => Promise<T>): Promise<T> {
  const release = await engines[connection.dialect].lock(connection)
  if (!release) throw refusal(ANOTHER_RUN)
  try {
    return await work()
  } finally {
    // A lost connection has released the lock with it.
    await release().catch(() => {})
  }
}

function signatureOf(change: Change): string {
  const parts =
    'to' in change ? { ...change, to: [change.to.name, definitionOf(change.to, 'The option --to')] } : change
  const given = Object.entries(parts).filter(([, value]) => value !== undefined)
  return JSON.stringify(
    given.sort(([a], [b]) => (a < b ? -1 : 1)),
    (_name, value) => (typeof value === 'bigint' ? String(value) : value),
  )
}
