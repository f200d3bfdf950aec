// The commands that change a database. Each takes the lock against a second run, finds out from the journal where
// things stand, asks the user, and hands the steps to `run-steps.ts`.

import type { ChangeRequest } from '../changes/index.js'
import type { MigrationConnection } from '../connection.js'
import type { StepExecutor } from '../databases/executor.js'
import { databases } from '../databases/index.js'
import type { Plan } from '../plan/model.js'
import { refusal } from '../refusal.js'
import { Journal, type JournalEntry } from './journal.js'
import { coveringRun, earlierRun } from './last-run.js'
import type { ApplyOptions, ApplyResult, ChangeStatus, RunOptions } from './model.js'
import { assertBeforeCutOver, assertNotAborting, awaitsApply, hasCutOver } from './phases.js'
import { plannerFor } from './prepare.js'
import { catalogFor } from './read-catalog.js'
import { type Runner, runSteps, takeBack } from './run-steps.js'
import { keyMarks, signatureOf } from './signature.js'
import { planOf, shapesOf, storedPlan, storedStrategy } from './stored-plan.js'
import { dependentsOf } from './verify.js'

const ANOTHER_RUN =
  'Another "keywright apply" is at work on this database. Wait for it to end, and try again.'

/**
 * Plans a change, runs it and verifies it. Running the same change again resumes it if it was cut short, and does
 * nothing if the database has had it. An online change returns once both shapes are in step, and stays
 * unfinished until `finishChange` or `abortChange`. It always creates Keywright's own tables, for the journal.
 * Throws `MIGRATION_REFUSED` or `MIGRATION_FAILED`.
 */
export function applyChange(
  connection: MigrationConnection,
  request: ChangeRequest,
  options: ApplyOptions = {},
): Promise<ApplyResult> {
  const { online, confirm, onProgress } = options
  return locked(connection, async () => {
    const catalog = await catalogFor(connection, request, options)
    const prepare = plannerFor(connection, catalog, request, options)
    const executor = await executorFor(connection, options)
    const journal = new Journal(connection, catalog)
    const entries = await journal.entries()
    const last = entries.find(({ state }) => state !== 'aborted')
    const signature = signatureOf(catalog, request, options)
    const run = (entry: JournalEntry) =>
      runSteps({ entry, executor, onProgress }, entry.plan.online?.finishAt)

    const earlier =
      earlierRun(entries, signature, catalog, options.again) ??
      (options.again ? undefined : coveringRun(entries, request, catalog, options))
    if (earlier) {
      const plan = planOf(earlier, catalog)
      if (earlier.state === 'done') return { outcome: 'unchanged', plan, ranAt: earlier.status().startedAt }
      assertBeforeCutOver(earlier)
      await confirm?.({ plan }, earlier.progress.step)
      assertNotAborting(earlier)
      return { outcome: 'resumed', plan, verification: await executor.enclose(() => run(earlier), plan) }
    }

    // An online plan reads whole tables, and must not be cut off by the role's timeouts.
    const prepared = await (online ? executor.enclose(prepare) : prepare())
    const { plan } = prepared
    if (plan.steps.length === 0) return { outcome: 'unchanged', ...prepared }
    await confirm?.(prepared)
    const record = {
      marks: [...keyMarks(catalog, signature, plan).values()],
      signature,
      shapes: shapesOf(plan),
      plan: storedPlan(plan),
      dependents: dependentsOf(catalog, plan),
      strategy: storedStrategy(request, plan, catalog),
    }
    const verification = await executor.enclose(async () => {
      await journal.create(executor)
      // Where the only lock is the run's own transaction, another run may have come since the plan was made.
      if ((await journal.latest())?.id !== last?.id) throw refusal(ANOTHER_RUN)
      return run(await journal.start(record))
    }, plan)
    return { outcome: 'applied', ...prepared, verification }
  })
}

/** Completes the unfinished change, if there is one. An online change verifies and cuts over. */
export async function finishChange(
  connection: MigrationConnection,
  options: RunOptions = {},
): Promise<ApplyResult> {
  const result = await withUnfinished(connection, options, async (runner, plan): Promise<ApplyResult> => {
    const { entry, executor } = runner
    assertNotAborting(entry)
    if (awaitsApply(entry))
      throw refusal(`"${plan.title}" is not ready. Run the same "keywright apply --online" again first.`)
    await options.confirm?.({ plan }, entry.progress.step)
    const verification = await executor.enclose(async () => {
      if (plan.online && !hasCutOver(entry)) {
        await executor.assertTablesExist?.(entry)
        // What an earlier `finish` verified may be days old.
        entry.progress.step = plan.online.finishAt
      }
      return runSteps(runner)
    }, plan)
    return { outcome: 'resumed', plan, verification }
  })
  return result ?? { outcome: 'unchanged' }
}

/** Takes the unfinished change back, if there is one. Throws `MIGRATION_REFUSED` once it can only be finished. */
export function abortChange(
  connection: MigrationConnection,
  options: RunOptions = {},
): Promise<ChangeStatus | undefined> {
  return withUnfinished(connection, options, async (runner, plan) => {
    const { entry, executor } = runner
    assertBeforeCutOver(entry)
    await options.confirm?.({ plan })
    if (!(await executor.enclose(() => takeBack(runner), plan))) {
      throw refusal(
        `"${plan.title}" has begun to replace the old columns, and can only go on. Run "keywright finish".`,
      )
    }
    return (await entry.journal.entries()).find(({ id }) => id === entry.id)?.status()
  })
}

function withUnfinished<T>(
  connection: MigrationConnection,
  options: RunOptions,
  work: (runner: Runner, plan: Plan) => Promise<T>,
): Promise<T | undefined> {
  return locked(connection, async () => {
    const catalog = await catalogFor(connection)
    const entry = await new Journal(connection, catalog).latest()
    if (entry?.state !== 'unfinished') return undefined
    const executor = await executorFor(connection, { ...options, online: !!entry.plan.online })
    return work({ entry, executor, onProgress: options.onProgress }, planOf(entry, catalog))
  })
}

async function executorFor(connection: MigrationConnection, options: ApplyOptions): Promise<StepExecutor> {
  const create = databases[connection.dialect].executors[options.online ? 'online' : 'locking']
  if (!create) throw refusal('This release cannot run an online change on this database. Upgrade Keywright.')
  return create(connection, options)
}

/** Runs `work` under the lock against a second run. Throws `MIGRATION_REFUSED` if another has it. */
async function locked<T>(connection: MigrationConnection, work: () => Promise<T>): Promise<T> {
  const release = await databases[connection.dialect].lock(connection)
  if (!release) throw refusal(ANOTHER_RUN)
  try {
    return await work()
  } finally {
    // A lost connection has released the lock with it.
    await release().catch(() => {})
  }
}
