// MySQL and MariaDB commit each schema change at once, so a run may die between a step and its note in the journal.
// Each step is therefore of one of three sorts: it commits with its note (rows), it can be repeated, or it is a single
// `alter table`, which is skipped only if the table shows its own result.
import { createHash } from 'node:crypto'
import type { MigrationConnection } from '../../connection.js'
import type { StoredStep } from '../../journal-format.js'
import { type ActiveRun, executeAll, type StepExecutor } from '../executor.js'
import type { Pace } from '../online.js'
import { signsOf } from './alter-result.js'
import { awaitFreeTables } from './await-locks.js'
import { showCreate } from './create-table.js'
import { retryingLocks } from './lock-waits.js'
import { isRehearsal, objectionTo } from './rehearsal.js'

/** Stands for the fingerprint of a step that may have begun, where nobody took one. */
export const NO_FINGERPRINT = 'unknown'

export function lockingExecutor(session: MigrationConnection, pace: Pace): StepExecutor {
  const connection = retryingLocks(session, pace)
  return {
    atomic: false,
    enclose: (work) => work(),
    execute: (statements) => executeAll(connection, statements),
    prepare: (run) => executeAll(connection, sessionOf(run).enter),
    async runStep(step, run) {
      const { steps } = run.plan
      if (step === firstToStopWrites(steps)) await awaitFreeTables(session, steps, pace)
      await runStep(connection, step, run).catch((cause: unknown) => {
        throw isRehearsal(step) ? objectionTo(step, cause) : cause
      })
    },
    undo: (run) => undo(connection, run),
  }
}

function firstToStopWrites(steps: readonly StoredStep[]): StoredStep | undefined {
  if (!steps.some(({ frozen }) => frozen)) return undefined
  return steps.find((step) => step.kind === 'schema' && step.table && !isRehearsal(step))
}

async function runStep(connection: MigrationConnection, step: StoredStep, run: ActiveRun): Promise<void> {
  const { step: index, fingerprints } = run.progress
  if (step.kind === 'data')
    return executeAll(connection, ['start transaction', ...step.sql, run.savingStep(), 'commit'])
  if (isAlter(step) && fingerprints[index] === undefined) {
    fingerprints[index] = fingerprint(await definitionOf(connection, step))
    await executeAll(connection, [run.saving(), ...step.sql])
  } else if ((await outcomeOf(connection, run)) !== 'done') await executeAll(connection, step.sql)
  await connection.execute(run.savingStep())
}

/** Takes the steps back in reverse, unless one has begun to replace what was there. It can be cut short too. */
async function undo(connection: MigrationConnection, run: ActiveRun): Promise<boolean> {
  const { plan, progress } = run
  const session = sessionOf(run)
  // A step that failed may have left its transaction open.
  await executeAll(connection, ['rollback', ...session.enter])
  try {
    const begun = plan.steps[progress.step]?.repeatable || (await outcomeOf(connection, run)) !== 'not begun'
    const taken = plan.steps.slice(0, progress.step + (begun ? 1 : 0))
    if (taken.some((step) => !step.undo && (step.kind === 'schema' || step.kind === 'data'))) return false
    for (const [index, step] of [...taken.entries()].reverse()) {
      progress.step = index
      if (isAlter(step)) progress.fingerprints[index] = NO_FINGERPRINT
      await connection.execute(run.saving())
      // An account that may not create a rehearsal's trigger may not drop one either, and has left none.
      if (isRehearsal(step)) await executeAll(connection, step.undo ?? []).catch(() => {})
      else if (!isAlter(step) || (await outcomeOf(connection, run)) !== 'not begun')
        await executeAll(connection, step.undo ?? [])
      delete progress.fingerprints[index]
      // Once writers may have been let in, a resumed run must count again.
      if (!step.frozen) delete progress.baseline
    }
    return true
  } finally {
    await executeAll(connection, session.leave)
  }
}

/** The statements that set the connection up for the plan's steps, and those that put it back. */
function sessionOf({ plan }: ActiveRun): Record<'enter' | 'leave', readonly string[]> {
  const [first, last] = plan.steps.filter((step) => step.kind === 'session')
  return { enter: first?.sql ?? [], leave: last?.sql ?? [] }
}

export function isAlter(step: StoredStep): boolean {
  return step.kind === 'schema' && !step.repeatable
}

/** What became of the current step, if it is an `alter table`. If that is `unsure`, it is run again. */
async function outcomeOf(
  connection: MigrationConnection,
  { plan, progress }: ActiveRun,
): Promise<'not begun' | 'unsure' | 'done'> {
  const step = plan.steps[progress.step]
  const before = progress.fingerprints[progress.step]
  if (!step || before === undefined) return 'not begun'
  const definition = await definitionOf(connection, step)
  if (fingerprint(definition) === before) return 'not begun'
  const signs = signsOf(step.sql, definition)
  if (signs.length === 0) return 'unsure'
  if (signs.every(Boolean)) return 'done'
  return signs.some(Boolean) ? 'unsure' : 'not begun'
}

async function definitionOf(connection: MigrationConnection, { table }: StoredStep): Promise<string> {
  return table ? showCreate(connection, table) : ''
}

/** The journal stores these, so they must stay equal across releases. */
function fingerprint(definition: string): string {
  const withoutCounter = definition.replace(/ AUTO_INCREMENT=\d+/, '')
  return createHash('sha256').update(withoutCounter).digest('base64url').slice(0, 16)
}
