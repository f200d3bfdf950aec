import { KeywrightError } from '@keywright/core'
import { label } from '../../../../catalog/lookup.js'
import { readValue } from '../../../../connection.js'
import type { Entry, Journal } from '../../../../run/journal.js'
import { introspect } from '../../../../run/read-catalog.js'
import type { Listener } from '../../../../run/run-steps.js'
import type { OnlinePlan, OnlineStep } from '../../../online.js'
import { syntax } from '../../syntax.js'
import { runBatches } from './batches.js'
import { dependentsNow, stillExpected } from './dependents.js'
import type { Session } from './session.js'

/** One run of `apply`, `finish` or `abort` on an online change. It holds the lock against a second run. */
export interface OnlineRun extends Listener {
  readonly session: Session
  readonly journal: Journal
  readonly entry: Entry
  readonly online: OnlinePlan
}

/** Runs the entry's next step and notes it in the journal. One that is cut short can be run again. */
export async function runStep(run: OnlineRun, step: OnlineStep): Promise<void> {
  const { session, journal, entry } = run
  const { action } = step
  if (action.kind === 'cut-over') return cutOver(run, step, action.restoreAt)
  const statement = step.sql[0] as string
  if (action.kind === 'batches') await runBatches(session, journal, entry, statement, action)
  if (action.kind === 'index') await buildIndex(session, action.index, statement)
  if (action.kind === 'drop-index') await session.retry(() => session.connection.execute(statement))
  if (action.kind === 'verify') await assertInStep(session, step, statement)
  await commitStep(run, step, action.kind === 'transaction' ? step.sql : [])
}

/** Commits the statements with the note that the step is done. Gives the milliseconds that this took. */
async function commitStep(
  { session, journal, entry }: OnlineRun,
  { lock, locks }: OnlineStep,
  statements: readonly string[],
  drops: readonly string[] = [],
): Promise<number> {
  const next = { step: entry.progress.step + 1, online: { backfill: entry.progress.online?.backfill } }
  const note = journal.saving({ ...entry, progress: { ...entry.progress, ...next } })
  // Waiting for the lock of a validation holds no query up, and has to outlast autovacuum.
  const patient = lock === 'share update exclusive' ? ['set local lock_timeout = 0'] : []
  const ms = await session.commit(
    [...patient, 'set local row_security = off', ...statements, note],
    locks,
    drops,
  )
  Object.assign(entry.progress, next)
  return ms
}

async function cutOver(run: OnlineRun, step: OnlineStep, restoreAt: number): Promise<void> {
  const { session, journal, entry, online } = run
  // After a backfill, autovacuum is usually at work on the tables.
  await session.outwaitVacuum(step.locks?.tables ?? [])
  const catalog = await introspect(session.connection)
  const { drop, create } = dependentsNow(catalog, online)
  await journal.rewrite({ ...entry, record: stillExpected(catalog, entry.record) })
  const ms = await commitStep(run, step, step.sql.toSpliced(restoreAt, 0, ...create), drop)
  session.pace.onCutOver?.(ms)
}

/**
 * A concurrent build waits for older transactions while no query waits for it, so it has no timeout: that would
 * only throw its work away. One that was cut short has left an invalid index, which still slows and refuses writes.
 */
async function buildIndex(session: Session, index: string, create: string): Promise<void> {
  const { connection } = session
  const drop = `drop index concurrently if exists ${index}`
  const isValid = `select indisvalid::text from pg_index where indexrelid = to_regclass(${syntax.literal(index)})`
  await session.retry(async () => {
    if ((await readValue(connection, isValid)) === 'true') return
    await connection.execute(drop)
    await connection.execute(create).catch(async (error: unknown) => {
      await connection.execute(drop).catch(() => {})
      throw error
    })
  })
}

async function assertInStep({ connection }: Session, { table }: OnlineStep, count: string): Promise<void> {
  const wrong = Number(await readValue(connection, count))
  if (wrong === 0) return
  throw new KeywrightError(
    'MIGRATION_FAILED',
    `The old and the new columns disagree in ${wrong} of the rows of ${table && label(table)}, so the change stops before the cut-over. Were its triggers disabled, or was a row written before its parent? The old columns are intact. Where a new column is only null, any update of the row fills it. Otherwise run "keywright abort", and start again.`,
  )
}
