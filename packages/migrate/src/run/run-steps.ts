// The one loop over a change's steps, for locking and online changes on every database. It counts rows and links,
// reports progress, verifies the result and ends the journal's entry. How a step runs, and how it commits with its
// progress, is up to the database's `StepExecutor`.
import { countedAt } from '../changes/draft/step.js'
import type { StepExecutor } from '../databases/executor.js'
import type { StoredOnlinePlan, StoredStep } from '../journal-format.js'
import { countBothShapes, readSchemaAtCutOver } from './cut-over.js'
import { AFTERMATH, abortFailure, onlineFailure, stepFailure, UnplannedResult } from './failures.js'
import type { JournalEntry } from './journal.js'
import type { RunOptions, Verification } from './model.js'
import { isCutOver } from './phases.js'
import { measure, readyVerification, verify, verifySchema } from './verify.js'

/** One call of `apply`, `finish` or `abort`. It holds the lock against a second one. */
export interface Runner extends Pick<RunOptions, 'onProgress'> {
  readonly entry: JournalEntry
  readonly executor: StepExecutor
}

/**
 * Runs the remaining steps before `end`, and tells what they checked. Without an `end` it runs them all, verifies the change and marks it done.
 * A change that fails its verification is rolled back or stays unfinished, and writers that were stopped stay so.
 * Throws `MIGRATION_REFUSED` or `MIGRATION_FAILED`.
 */
export async function runSteps(runner: Runner, end?: number): Promise<Verification> {
  const { entry, executor, onProgress } = runner
  const { plan, progress } = entry
  const lastFrozen = plan.steps.findLastIndex((step) => step.frozen)
  let verification: Verification | undefined
  try {
    await executor.prepare?.(entry)
    for (const step of plan.steps.slice(progress.step, end)) {
      await countBefore(entry, step)
      // The counts are exact only until writers are let in again.
      if (lastFrozen >= 0 && progress.step === lastFrozen + 1 && !progress.verified) {
        verification = passed(await verify(entry, true))
        progress.verified = true
        if (!executor.atomic) await executor.execute([entry.saving()])
      }
      onProgress?.({ step, index: progress.step, total: plan.steps.length })
      await executor.runStep(step, entry, () => readSchemaAtCutOver(entry))
      Object.assign(progress, entry.afterStep())
    }
    if (end !== undefined) return readyVerification(entry)
    // An earlier run has let the writers in, and they may have deleted rows since.
    if (lastFrozen >= 0 && !plan.online) verification ??= passed(await verifySchema(entry))
    verification ??= passed(await verify(entry, plan.online !== undefined))
  } catch (cause) {
    throw await recover(runner, cause)
  }
  await entry.end('done')
  return verification
}

function passed(verification: Verification): Verification {
  if (verification.ok) return verification
  throw new UnplannedResult(verification)
}

/** Takes an unfinished change back. Returns `false`, and changes nothing, if it can only go on. */
export async function takeBack(runner: Runner): Promise<boolean> {
  const { entry, executor } = runner
  if (entry.plan.online) await runAbortSteps(runner, entry.plan.online)
  else if (await executor.undo?.(entry)) await entry.end('aborted')
  else return false
  return true
}

/** Takes the counts that verification compares with, if this is the step before which they are due. */
async function countBefore(entry: JournalEntry, step: StoredStep): Promise<void> {
  const { plan, progress } = entry
  if (isCutOver(step)) progress.linksAtCutOver = await countBothShapes(entry)
  if (plan.online) return
  // Rows are counted as soon as writers are locked out. If they never are, links are counted before the first step.
  const isDue = plan.steps.some(({ frozen }) => frozen)
    ? progress.step === countedAt(plan.steps)
    : progress.step === 0 && plan.links.length > 0
  if (isDue) progress.baseline ??= await measure(entry, 'before')
  await entry.setCountsAside()
}

/** Takes a locking change back where that is possible, and gives the error to throw. An online one waits as it is. */
async function recover(runner: Runner, cause: unknown): Promise<Error> {
  const { entry, executor } = runner
  if (entry.plan.online) return onlineFailure(entry, cause)
  const failedAt = entry.progress.step
  if (executor.atomic) return stepFailure(entry, failedAt, cause, AFTERMATH.rolledBack)
  const undone = await takeBack(runner).catch(() => false)
  return stepFailure(entry, failedAt, cause, undone ? AFTERMATH.undone : AFTERMATH.unfinished)
}

/** Each step commits with the note that the change is being taken back, so that it cannot be finished any more. */
async function runAbortSteps(runner: Runner, { abort }: StoredOnlinePlan): Promise<void> {
  const { entry, executor, onProgress } = runner
  const { plan, progress } = entry
  await executor.assertTablesExist?.(entry)
  // Only a column that this change has added may be dropped, and not another of that name.
  const undo = plan.steps.slice(0, progress.step).flatMap((step) => step.undo ?? [])
  for (const [index, step] of abort.entries()) {
    if (index === 0 && progress.online?.aborting) continue
    onProgress?.({ step, index, total: abort.length })
    const isLast = index === abort.length - 1
    const note = entry.saving({ online: { aborting: true } }, isLast ? 'aborted' : undefined)
    try {
      if (!executor.runAbortStep) {
        await executor.execute([...step.sql, ...(index === 0 ? undo : []), note], step.locks)
        continue
      }
      await executor.runAbortStep(step, entry)
      progress.online = { aborting: true }
      await (isLast ? entry.end('aborted') : executor.execute([note]))
    } catch (cause) {
      throw abortFailure(step, cause)
    }
  }
}
