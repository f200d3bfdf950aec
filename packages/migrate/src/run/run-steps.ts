import { KeywrightError } from '@keywright/core'
import type { Step } from '../changes/draft/step.js'
import type { Entry, Journal } from './journal.js'
import type { ApplyOptions, Verification } from './model.js'
import { measure, verify } from './verify.js'

export type Listener = Pick<ApplyOptions, 'onProgress'>

/**
 * Runs an entry's remaining steps through `run`. Rows are counted as soon as writers are locked out, and
 * verified before they are let in again.
 */
export async function runSteps(
  journal: Journal,
  entry: Entry,
  { onProgress }: Listener,
  run: (step: Step, index: number) => Promise<void>,
): Promise<Verification> {
  const { plan } = entry.record
  const total = plan.steps.length
  const lastFrozen = plan.steps.findLastIndex((step) => step.frozen)
  let verification: Verification | undefined
  for (const [index, step] of plan.steps.entries()) {
    if (index < entry.progress.step) continue
    // A change that locks no writer out has its links counted before its first step.
    if (lastFrozen < 0 ? index === 0 && plan.links.length > 0 : step.frozen && step.kind !== 'guard')
      entry.progress.baseline ??= await measure(journal, plan, 'before')
    if (index === lastFrozen + 1 && lastFrozen >= 0) verification = await verify(journal, entry, true)
    onProgress?.({ phase: 'start', step, index, total })
    await run(step, index)
    onProgress?.({ phase: 'done', step, index, total })
  }
  return verification ?? verify(journal, entry, false)
}

export async function execute({ connection }: Journal, statements: readonly string[]): Promise<void> {
  for (const statement of statements) await connection.execute(statement)
}

/** Says at which step a run stopped, and `outcome`: what that means for the database. */
export function failure({ record, progress }: Entry, cause: unknown, outcome: string): KeywrightError {
  const { steps } = record.plan
  const step = steps[progress.step]
  const message = cause instanceof Error ? cause.message : String(cause)
  const guarded = /Keywright: (.*?)'?$/s.exec(message)?.[1]
  if (guarded)
    return new KeywrightError('MIGRATION_REFUSED', `The change was stopped: ${guarded} ${outcome}`, { cause })
  const where = step
    ? `Step ${progress.step + 1} of ${steps.length} failed ("${step.reason}")`
    : 'The change failed'
  return new KeywrightError('MIGRATION_FAILED', `${where}: ${message}\n${outcome}`, { cause })
}

export function findingsOf(verification: Verification): string {
  return verification.checks.flatMap(({ ok, message }) => (ok ? [] : `\n- ${message}`)).join('')
}
