import { KeywrightError } from '@keywright/core'
import { readValue } from '../../../../connection.js'
import { refusal } from '../../../../refusal.js'
import type { Entry } from '../../../../run/journal.js'
import type { Verification } from '../../../../run/model.js'
import { failure, findingsOf } from '../../../../run/run-steps.js'
import { verify } from '../../../../run/verify.js'
import type { OnlineStep } from '../../../online.js'
import { syntax } from '../../syntax.js'
import { countBothShapes } from './count-links.js'
import { type OnlineRun, runStep } from './run-step.js'
import { cutOverAt, stepsOf } from './status.js'

/** Runs what is left of expand, backfill and validate. */
export async function runUntilReady(run: OnlineRun): Promise<void> {
  assertNotAborting(run.entry)
  const outcome =
    'The application can go on. Remove the cause and run the same command again, or run "keywright abort".'
  await runUpTo(run, run.online.finishAt, outcome)
}

/** Verifies, cuts over and tidies up. */
export async function runFinish(run: OnlineRun): Promise<Verification> {
  const { journal, entry, online } = run
  const { plan } = entry.record
  if (entry.progress.step <= cutOverAt(plan)) {
    await assertTablesExist(run)
    // What an earlier `finish` verified may be days old.
    entry.progress.step = online.finishAt
    const outcome =
      'Remove the cause and run "keywright finish" again. "keywright status" shows whether it has cut over.'
    await runUpTo(run, cutOverAt(plan), outcome)
    entry.progress.linksAtCutOver = await countBothShapes(run)
    await runUpTo(run, cutOverAt(plan) + 1, outcome)
  }
  await runUpTo(run, plan.steps.length, 'The cut-over is done. Run "keywright finish" again to tidy up.')
  await journal.save({ ...entry, state: 'done' })
  const verification = await verify(journal, (await journal.latest()) ?? entry, true)
  if (verification.ok) return verification
  throw new KeywrightError(
    'MIGRATION_FAILED',
    `Every step ran, but the result is not what was planned.${findingsOf(verification)}`,
  )
}

/** Throws `MIGRATION_REFUSED` unless `apply` has brought both shapes in step. */
export function assertFinishable(entry: Entry): void {
  const { title, online } = entry.record.plan
  assertNotAborting(entry)
  if (entry.progress.step >= (online?.finishAt ?? 0)) return
  throw refusal(`"${title}" is not ready. Run the same "keywright apply --online" again first.`)
}

/** Throws `MIGRATION_REFUSED` once the change has cut over. */
export function assertBeforeCutOver({ record: { plan }, progress }: Entry): void {
  if (progress.step <= cutOverAt(plan)) return
  throw refusal(`"${plan.title}" has cut over, and can only go on. Run "keywright finish".`)
}

/** Each step commits with the note that the change is being taken back. */
export async function runAbort(run: OnlineRun): Promise<void> {
  const { session, journal, entry, online, onProgress } = run
  await assertTablesExist(run)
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

/** Passing over a missing table would leave a renamed one with its new columns and checks. */
async function assertTablesExist({ session, online }: OnlineRun): Promise<void> {
  for (const table of online.abort[0]?.locks?.tables ?? []) {
    if (await readValue(session.connection, `select to_regclass(${syntax.literal(table)})::text`)) continue
    throw refusal(
      `The table ${table} has gone since this change began. If it was renamed, rename it back. If it was dropped, the change can only be taken back: run "keywright abort" after this, and drop the table again: create table ${table} ()`,
    )
  }
}

function assertNotAborting(entry: Entry): void {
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
