// Runs the steps of an online change. A step that is a transaction commits with its note in the journal. Any other
// can be run again, and is noted afterwards.
import { KeywrightError } from '@keywright/core'
import type { Catalog } from '../../../../catalog/catalog.js'
import { label } from '../../../../catalog/lookup.js'
import { type MigrationConnection, readValue } from '../../../../connection.js'
import type { StoredOnlinePlan, StoredStep } from '../../../../journal-format.js'
import { refusal } from '../../../../refusal.js'
import type { ActiveRun, StepExecutor } from '../../../executor.js'
import type { Pace } from '../../../online.js'
import { syntax } from '../../syntax.js'
import { runBatches } from './batches.js'
import { dependentsNow } from './dependents.js'
import { buildIndex } from './indexes.js'
import { runInPartitions } from './partitions.js'
import { assertCanSeeLag } from './replicas.js'
import { OnlineSession, type WhileLocking } from './session.js'

/** Throws `MIGRATION_REFUSED` if the pace cannot be kept. */
export async function onlineExecutor(connection: MigrationConnection, pace: Pace): Promise<StepExecutor> {
  const session = new OnlineSession(connection, pace)
  await assertCanSeeLag(session)
  return {
    atomic: false,
    enclose: (work, plan) => session.enter(plan?.online?.searchPath, work),
    execute: (statements, locks) => session.commit(statements, locks),
    runStep: (step, run, readSchema) => runStep(session, step, run, readSchema),
    assertTablesExist: (run) => assertTablesExist(connection, run),
  }
}

async function runStep(
  session: OnlineSession,
  step: StoredStep,
  run: ActiveRun,
  readSchema: () => Promise<Catalog>,
): Promise<void> {
  const { action, sql, locks } = step
  // Waiting for the lock of a validation holds no query up, and has to outlast autovacuum.
  const noTimeout = step.lock === 'share update exclusive' ? ['set local lock_timeout = 0'] : []
  const commit = (statements: readonly string[], locking?: WhileLocking): Promise<number> =>
    session.commit(
      [...noTimeout, 'set local row_security = off', ...statements, run.savingStep()],
      locks,
      locking,
    )

  if (step.partition && !(await isPartition(session, step.partition))) {
    await session.commit([run.savingStep()])
    return
  }
  if (action?.kind === 'partitions') return runInPartitions(session, action, () => commit(sql))
  if (action?.kind === 'cut-over') {
    // After a backfill, autovacuum is usually at work on the tables.
    await session.outwaitVacuum(locks?.tables ?? [])
    const online = run.plan.online as StoredOnlinePlan
    const { drop, create } = dependentsNow(await readSchema(), online)
    const swap = sql.toSpliced(action.restoreAt ?? 0, 0, ...create)
    const checks = swap.splice(0, action.lockAt ?? 0)
    const tookMs = await commit(swap, { checks, drops: drop })
    return session.pace.onCutOver?.(Math.round(tookMs - (await session.msBeforeLocks())))
  }
  const statement = sql[0] as string
  if (action?.kind === 'batches') await runBatches(session, run, statement, action)
  if (action?.kind === 'index') await buildIndex(session, action.index, statement)
  if (action?.kind === 'drop-index') await session.retry(() => session.connection.execute(statement))
  if (action?.kind === 'verify') await assertInStep(session, step)
  await commit(action?.kind === 'transaction' ? sql : [])
}

async function isPartition({ connection }: OnlineSession, table: string): Promise<boolean> {
  const query = `select relispartition::text from pg_class where oid = to_regclass(${syntax.literal(table)})`
  return (await readValue(connection, query)) === 'true'
}

async function assertInStep({ connection }: OnlineSession, { table, sql }: StoredStep): Promise<void> {
  const wrong = Number(await readValue(connection, sql[0] as string))
  if (wrong === 0) return
  throw new KeywrightError(
    'MIGRATION_FAILED',
    `The old and the new columns disagree in ${wrong} of the rows of ${table && label(table)}, so the change stops before the swap. Were its triggers disabled, or was a row written before its parent? The old columns are intact. Where a new column is only null, any update of the row fills it. Otherwise run "keywright abort", and start again.`,
  )
}

/** Passing over a missing table would leave a renamed one with its new columns and checks. */
async function assertTablesExist(connection: MigrationConnection, { plan }: ActiveRun): Promise<void> {
  for (const table of plan.online?.abort[0]?.locks?.tables ?? []) {
    if (await readValue(connection, `select to_regclass(${syntax.literal(table)})::text`)) continue
    throw refusal(
      `The table ${table} has gone since this change began. If it was renamed, rename it back. If it was dropped, the change can only be taken back: run "keywright abort" after this, and drop the table again: create table ${table} ()`,
    )
  }
}
