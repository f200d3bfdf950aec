// The wording of a run that has stopped.
import { KeywrightError } from '@keywright/core'
import type { ActiveRun } from '../databases/executor.js'
import type { StoredStep } from '../journal-format.js'
import type { Verification } from './model.js'
import { awaitsApply, hasCutOver } from './phases.js'

/** What a failure of a locking change means for the database. */
export const AFTERMATH = {
  rolledBack: 'Nothing was changed.',
  undone: 'All steps before it were taken back.',
  unfinished:
    'The change is unfinished, and its tables may refuse writes. Remove the cause, and run the same command again to resume.',
}

const MEND_AND_FINISH = 'The change is unfinished. Put that right, and run "keywright finish" again.'

/** A verification that has failed. It is the fault of no one step. */
export class UnplannedResult extends Error {
  constructor({ checks }: Verification) {
    const findings = checks.flatMap(({ ok, message }) => (ok ? [] : `\n- ${message}`))
    super(`its result is not what was planned.${findings.join('')}`)
  }
}

/** Says that the run stopped at the step `index`, and what that means for the database. */
export function stepFailure({ plan }: ActiveRun, index: number, cause: unknown, aftermath: string): Error {
  const message = messageOf(cause)
  const guarded = /Keywright: (.*?)'?$/s.exec(message)?.[1]
  if (guarded)
    return new KeywrightError('MIGRATION_REFUSED', `The change was stopped: ${guarded} ${aftermath}`, {
      cause,
    })
  const step = cause instanceof UnplannedResult ? undefined : plan.steps[index]
  const where = step
    ? `Step ${index + 1} of ${plan.steps.length} failed ("${step.reason}")`
    : 'The change failed'
  return new KeywrightError('MIGRATION_FAILED', `${where}: ${message}\n${aftermath}`, { cause })
}

/** The checks of an online change word their own failures. */
export function onlineFailure(run: ActiveRun, cause: unknown): Error {
  if (cause instanceof KeywrightError) return cause
  const advice = cause instanceof UnplannedResult ? MEND_AND_FINISH : onlineAdvice(run)
  return stepFailure(run, run.progress.step, cause, `${detailOf(cause)}\n${advice}`.trim())
}

function onlineAdvice(run: ActiveRun): string {
  if (hasCutOver(run)) return 'The new keys are in place. Run "keywright finish" again to tidy up.'
  return awaitsApply(run)
    ? 'The application can go on. Remove the cause and run the same command again, or run "keywright abort".'
    : 'Remove the cause and run "keywright finish" again. "keywright status" shows how far it has got.'
}

export function abortFailure({ reason }: StoredStep, cause: unknown): Error {
  const what = `The abort failed ("${reason}"): ${messageOf(cause)}${detailOf(cause)}`
  const advice = 'Remove the cause, and run "keywright abort" again.'
  return new KeywrightError('MIGRATION_FAILED', `${what}\n${advice}`, { cause })
}

function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause)
}

function detailOf(cause: unknown): string {
  const { detail } = (cause ?? {}) as { detail?: unknown }
  return typeof detail === 'string' ? `\n${detail}` : ''
}
