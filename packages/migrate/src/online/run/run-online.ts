import { KeywrightError } from '@keywright/core'
import { label } from '../../catalog/lookup.js'
import { readValue } from '../../connection.js'
import { introspect } from '../../postgres/introspect.js'
import { syntax } from '../../postgres/syntax.js'
import { refusal } from '../../refusal.js'
import type { Entry, Journal } from '../../run/journal.js'
import type { Verification } from '../../run/model.js'
import { failure, findingsOf, type Listener } from '../../run/run-steps.js'
import { verify } from '../../run/verify.js'
import type { OnlinePlan, OnlineStep } from '../model.js'
import { runBatches } from './batches.js'
import { dependentsNow, stillExpected } from './dependents.js'
import type { Session } from './session.js'
import { cutOverAt, stepsOf } from './status.js'

/** One run of `apply`, `finish` or `abort` on an online change. It holds the lock against a second run. */
export interface OnlineRun extends Listener {
  readonly session: Session
  readonly journal: Journal
  readonly entry: Entry
  readonly online: OnlinePlan
}

/** Runs what is left of expand, backfill and validate. */
export async function runUntilReady(run: OnlineRun): Promise<void> {
  assertNotAborting(run)
  const outcome =
    'The application can go on. Remove the cause and run the same command again, or run "keywright abort".'
  await runUpTo(run, run.online.finishAt, outcome)
}

/** Verifies, cuts over and tidies up. */
export async function runFinish(run: OnlineRun): Promise<Verification> {
  const { journal, entry, online } = run
  const { plan } = entry.record
  await runUntilReady(run)
  // What an earlier `finish` verified may be days old.
  if (entry.progress.step <= cutOverAt(plan)) entry.progress.step = online.finishAt
  await runUpTo(
    run,
    cutOverAt(plan) + 1,
    'Remove the cause and run "keywright finish" again. "keywright status" shows whether it has cut over.',
  )
  await runUpTo(run, plan.steps.length, 'The cut-over is done. Run "keywright finish" again to tidy up.')
  await journal.save({ ...entry, state: 'done' })
  const verification = await verify(journal, (await journal.latest()) ?? entry, false)
  if (verification.ok) return verification
  throw new KeywrightError(
    'MIGRATION_FAILED',
    `Every step ran, but the result is not what was planned.${findingsOf(verification)}`,
  )
}

/** Throws `MIGRATION_REFUSED` while no new application can be running, as the cut-over would stop the only one. */
export function assertFinishable({ record: { plan }, progress }: Entry): void {
  if (plan.kind === 'widen' || progress.online?.aborting || progress.step >= (plan.online?.finishAt ?? 0))
    return
  throw refusal(
    `"${plan.title}" is not ready. Run the same "keywright apply --online" again, deploy the new application, and then finish.`,
  )
}

/** Throws `MIGRATION_REFUSED` once the old columns are gone. */
export function assertAbortable({ record: { plan }, progress }: Entry): void {
  if (progress.step <= cutOverAt(plan)) return
  throw refusal(`"${plan.title}" has cut over, and can only go on. Run "keywright finish".`)
}

/** Each step commits with the note that the change is being taken back. */
export async function runAbort({ session, journal, entry, online, onProgress }: OnlineRun): Promise<void> {
  const total = online.abort.length
  const progress = { ...entry.progress, online: { aborting: true } }
  // Only a column that this change has added may be dropped, and not another of that name.
  const undo = entry.record.plan.steps.slice(0, progress.step).flatMap((step) => step.undo ?? [])
  for (const [index, step] of online.abort.entries()) {
    if (index === 0 && entry.progress.online?.aborting) continue
    const state = index === total - 1 ? 'aborted' : 'unfinished'
    onProgress?.({ phase: 'start', step, index, total })
    await session
      .commit(
        [...step.sql, ...(index === 0 ? undo : []), journal.saving({ ...entry, state, progress })],
        step.locks,
      )
      .catch((cause: unknown) => {
        const message = `The abort failed ("${step.reason}"): ${cause instanceof Error ? cause.message : cause}${detailOf(cause)}`
        throw new KeywrightError(
          'MIGRATION_FAILED',
          `${message}\nRemove the cause, and run "keywright abort" again.`,
          { cause },
        )
      })
    onProgress?.({ phase: 'done', step, index, total })
  }
}

function assertNotAborting({ entry }: OnlineRun): void {
  if (entry.progress.online?.aborting)
    throw refusal(`"${entry.record.plan.title}" is half taken back. Run "keywright abort" again.`)
}

function detailOf(cause: unknown): string {
  const { detail } = (cause ?? {}) as { detail?: unknown }
  return typeof detail === 'string' ? `\n${detail}` : ''
}

async function runUpTo(run: OnlineRun, end: number, outcome: string): Promise<void> {
  const { entry, onProgress } = run
  const steps = stepsOf(entry.record.plan)
  for (let index = entry.progress.step; index < end; index++) {
    const [step, total] = [steps[index] as OnlineStep, steps.length]
    onProgress?.({ phase: 'start', step, index, total })
    await runStep(run, step).catch((cause: unknown) => {
      if (cause instanceof KeywrightError) throw cause
      throw failure(entry, cause, `${detailOf(cause)}\n${outcome}`.trim())
    })
    onProgress?.({ phase: 'done', step, index, total })
  }
}

async function runStep(run: OnlineRun, step: OnlineStep): Promise<void> {
  const { session, journal, entry } = run
  const { action } = step
  const statement = step.sql[0] as string
  let statements: readonly string[] = []
  let drops: readonly string[] = []
  if (action.kind === 'batches') await runBatches(session, journal, entry, statement, action)
  else if (action.kind === 'index') await buildIndex(session, action.index, statement)
  else if (action.kind === 'verify') await assertInStep(session, step, statement)
  else if (action.kind === 'transaction') statements = step.sql
  else {
    const catalog = await introspect(session.connection)
    const { drop, create } = await dependentsNow(session.connection, catalog, run.online)
    await journal.rewrite({ ...entry, record: stillExpected(catalog, entry.record) })
    drops = drop
    statements = step.sql.toSpliced(action.restoreAt, 0, ...create)
  }
  const next = { step: entry.progress.step + 1, online: { backfill: entry.progress.online?.backfill } }
  const note = journal.saving({ ...entry, progress: { ...entry.progress, ...next } })
  // Waiting for the lock of a validation holds no query up, and has to outlast autovacuum.
  const patient = step.lock === 'share update exclusive' ? ['set local lock_timeout = 0'] : []
  const ms = await session.commit(
    [...patient, 'set local row_security = off', ...statements, note],
    step.locks,
    drops,
  )
  Object.assign(entry.progress, next)
  if (action.kind === 'cut-over') session.pace.onCutOver?.(ms)
}

/**
 * A concurrent build waits for older transactions while no query waits for it, so it has no timeout: that would
 * only throw its work away. One that was cut short has left an invalid index, which still slows and refuses writes.
 */
async function buildIndex(session: Session, index: string, create: string): Promise<void> {
  const { connection } = session
  const drop = `drop index concurrently if exists ${index}`
  const isValid = `select indisvalid::text from pg_index where indexrelid = to_regclass(${syntax.literal(index)})`
  for (let attempt = 0; (await readValue(connection, isValid)) !== 'true'; attempt++) {
    try {
      await connection.execute(drop)
      await connection.execute(create)
    } catch (error) {
      await connection.execute(drop).catch(() => {})
      await session.giveWay(error, attempt, [])
    }
  }
}

async function assertInStep({ connection }: Session, { table }: OnlineStep, count: string): Promise<void> {
  const wrong = Number(await readValue(connection, count))
  if (wrong === 0) return
  throw new KeywrightError(
    'MIGRATION_FAILED',
    `The old and the new columns disagree in ${wrong} of the rows of ${table && label(table)}, so the change stops before the cut-over. Were its triggers disabled? The old columns are intact: run "keywright abort", and start again.`,
  )
}
