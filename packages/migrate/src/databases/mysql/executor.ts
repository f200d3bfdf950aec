// MySQL and MariaDB commit each schema change at once, so a run may die between a step and its note in the journal.
// Each step is therefore of one of three sorts: it commits with its note (rows), it can be repeated, or it is a single
// `alter table`, and a fingerprint of its table from just before it tells whether it has happened.
import { createHash } from 'node:crypto'
import type { MigrationConnection } from '../../connection.js'
import type { StoredStep } from '../../journal-format.js'
import { type ActiveRun, executeAll, type StepExecutor } from '../executor.js'
import { showCreate } from './create-table.js'

export function lockingExecutor(connection: MigrationConnection): StepExecutor {
  return {
    atomic: false,
    enclose: (work) => work(),
    execute: (statements) => executeAll(connection, statements),
    prepare: (run) => executeAll(connection, sessionOf(run).enter),
    runStep: (step, run) => runStep(connection, step, run),
    undo: (run) => undo(connection, run),
  }
}

async function runStep(connection: MigrationConnection, step: StoredStep, run: ActiveRun): Promise<void> {
  const { step: index, fingerprints } = run.progress
  if (step.kind === 'data')
    return executeAll(connection, ['start transaction', ...step.sql, run.savingStep(), 'commit'])
  if (isAlter(step) && fingerprints[index] === undefined) {
    fingerprints[index] = await fingerprint(connection, step)
    await executeAll(connection, [run.saving(), ...step.sql])
  } else if (!(await hasHappened(connection, run, index))) await executeAll(connection, step.sql)
  await connection.execute(run.savingStep())
}

/** Takes the steps back in reverse, unless one has begun to replace what was there. It can be cut short too. */
async function undo(connection: MigrationConnection, run: ActiveRun): Promise<boolean> {
  const { plan, progress } = run
  const session = sessionOf(run)
  // A step that failed may have left its transaction open.
  await executeAll(connection, ['rollback', ...session.enter])
  try {
    const begun = plan.steps[progress.step]?.repeatable || (await hasHappened(connection, run, progress.step))
    const taken = plan.steps.slice(0, progress.step + (begun ? 1 : 0))
    if (taken.some((step) => !step.undo && (step.kind === 'schema' || step.kind === 'data'))) return false
    for (const [index, step] of [...taken.entries()].reverse()) {
      progress.step = index
      await connection.execute(run.saving())
      if (!isAlter(step) || (await hasHappened(connection, run, index)))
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

function isAlter(step: StoredStep): boolean {
  return step.kind === 'schema' && !step.repeatable
}

async function hasHappened(connection: MigrationConnection, run: ActiveRun, index: number): Promise<boolean> {
  const step = run.plan.steps[index]
  const before = run.progress.fingerprints[index]
  return step !== undefined && before !== undefined && before !== (await fingerprint(connection, step))
}

/** The journal stores these, so they must stay equal across releases. */
async function fingerprint(connection: MigrationConnection, { table }: StoredStep): Promise<string> {
  const definition = table ? await showCreate(connection, table) : ''
  const withoutCounter = definition.replace(/ AUTO_INCREMENT=\d+/, '')
  return createHash('sha256').update(withoutCounter).digest('base64url').slice(0, 16)
}
