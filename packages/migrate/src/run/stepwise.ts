import { createHash } from 'node:crypto'
import { KeywrightError } from '@keywright/core'
import type { Step } from '../changes/draft/step.js'
import { databases } from '../databases/index.js'
import type { Entry, Journal } from './journal.js'
import type { Verification } from './model.js'
import { execute, failure, findingsOf, type Listener, runSteps } from './run-steps.js'

/**
 * MySQL and MariaDB: runs or resumes an entry, noting each step in the journal. A run may die between a step
 * and its note, so a step is repeatable, or commits with its note, or shows in its table's fingerprint.
 */
export async function runStepwise(journal: Journal, entry: Entry, listener: Listener): Promise<Verification> {
  let verification: Verification
  try {
    await enterSession(journal, entry)
    verification = await runSteps(journal, entry, listener, (step, index) =>
      runStep(journal, entry, step, index),
    )
  } catch (cause) {
    const stopped = { ...entry, progress: { ...entry.progress } }
    await journal.connection.execute('rollback').catch(() => {})
    const undone = await undo(journal, entry).catch(() => false)
    const resume =
      'The change is unfinished, and its tables may refuse writes. Remove the cause, and run the same command again to resume.'
    throw failure(stopped, cause, undone ? 'All steps before it were taken back.' : resume)
  }
  await journal.save({ ...entry, state: 'done' })
  if (verification.ok) return verification
  throw new KeywrightError(
    'MIGRATION_FAILED',
    `Every step ran, but the result is not what was planned.${findingsOf(verification)}`,
  )
}

async function runStep(journal: Journal, entry: Entry, step: Step, index: number): Promise<void> {
  const { progress } = entry
  const note = (): Promise<void> => journal.save({ ...entry, progress: { ...progress, step: index + 1 } })
  if (step.kind === 'data') {
    await execute(journal, ['start transaction', ...step.sql])
    await note()
    await journal.connection.execute('commit')
  } else {
    if (isAlter(step) && progress.fingerprints[index] === undefined) {
      progress.fingerprints[index] = await fingerprint(journal, step)
      await journal.save(entry)
      await execute(journal, step.sql)
    } else if (!(await hasHappened(journal, entry, index))) await execute(journal, step.sql)
    await note()
  }
  progress.step = index + 1
}

/** Takes an unfinished entry back, unless it has begun to replace what was there. Returns whether it did. */
export async function undo(journal: Journal, entry: Entry): Promise<boolean> {
  const { progress } = entry
  const { steps } = entry.record.plan
  await enterSession(journal, entry)
  try {
    const current = steps[progress.step]
    const begun = current?.repeatable || (await hasHappened(journal, entry, progress.step))
    const taken = steps.slice(0, progress.step + (begun ? 1 : 0))
    if (taken.some((step) => !step.undo && (step.kind === 'schema' || step.kind === 'data'))) return false
    for (const [index, step] of [...taken.entries()].reverse()) {
      progress.step = index
      await journal.save(entry)
      if (!isAlter(step) || (await hasHappened(journal, entry, index)))
        await execute(journal, step.undo ?? [])
      delete progress.fingerprints[index]
      // Once writers may have been let in, a resumed run must count again.
      if (!step.frozen) delete progress.baseline
    }
    await journal.save({ ...entry, state: 'aborted' })
    return true
  } finally {
    const [first, last] = sessionSteps(entry)
    if (first && last) await execute(journal, last.sql)
  }
}

function sessionSteps({ record }: Entry): Step[] {
  return record.plan.steps.filter((step) => step.kind === 'session')
}

async function enterSession(journal: Journal, entry: Entry): Promise<void> {
  await execute(journal, sessionSteps(entry)[0]?.sql ?? [])
}

function isAlter(step: Step): boolean {
  return step.kind === 'schema' && !step.repeatable
}

async function hasHappened(journal: Journal, { record, progress }: Entry, index: number): Promise<boolean> {
  const [step, before] = [record.plan.steps[index], progress.fingerprints[index]]
  return step !== undefined && before !== undefined && before !== (await fingerprint(journal, step))
}

async function fingerprint({ connection }: Journal, { table }: Step): Promise<string> {
  const text = table && (await databases[connection.dialect].fingerprint?.(connection, table))
  return createHash('sha256')
    .update(text ?? '')
    .digest('base64url')
    .slice(0, 16)
}
