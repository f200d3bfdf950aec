// Runs the steps of an online change. A `data` step commits with its note in the journal. Any other can be run again,
// and is noted afterwards. The swap cannot be repeated, but it leaves a table by which the journal knows that it is done.
import { KeywrightError } from '@keywright/core'
import type { Catalog } from '../../../../catalog/catalog.js'
import { label } from '../../../../catalog/lookup.js'
import { type MigrationConnection, readValue } from '../../../../connection.js'
import type { StoredStep } from '../../../../journal-format.js'
import type { ActiveRun, StepExecutor } from '../../../executor.js'
import type { Pace } from '../../../online.js'
import { readDefinition, readShape, readStorageId } from '../facts.js'
import { STAGE, setState, stateOf } from '../names.js'
import { hasTable } from '../step.js'
import { runExclusively } from './exclusive.js'
import { runRanges } from './ranges.js'
import { moveToStage, replay } from './replay.js'
import { ReplicaWatch } from './replicas.js'
import { CopyingSession } from './session.js'
import { outwaitSnapshots } from './snapshots.js'

/** A copy that must not be swapped in. */
class UnfitCopy extends KeywrightError {
  constructor(finding: string, question = '') {
    const remedy = 'The tables are intact. Run "keywright abort", and start again.'
    super('MIGRATION_FAILED', `${finding}, so the change stops before the swap.${question} ${remedy}`)
  }
}

/** Throws `MIGRATION_REFUSED` if the pace cannot be kept. */
export async function copyingExecutor(connection: MigrationConnection, pace: Pace): Promise<StepExecutor> {
  const isMariaDb = /mariadb/i.test((await readValue(connection, 'select version()')) ?? '')
  const session = new CopyingSession(connection, pace, isMariaDb)
  const replicas = new ReplicaWatch(session)
  return {
    atomic: false,
    enclose: (work) => session.enter(work),
    execute: (statements) => session.retry(() => session.run(statements)),
    async runStep(step, run, readSchema) {
      const { action, kind, sql } = step
      if (action?.kind === 'transaction' && kind === 'data')
        return session.retry(() => session.transaction(() => session.run([...sql, run.savingStep()])))
      try {
        if (action?.kind === 'cut-over') await swap(session, step, run, readSchema)
        else await perform(session, replicas, step, run)
      } catch (error) {
        if (error instanceof UnfitCopy) await backToLogging(session, replicas, run)
        throw error
      }
      await connection.execute(run.savingStep())
    },
    runAbortStep: (step, run) => perform(session, replicas, step, run),
  }
}

async function perform(
  session: CopyingSession,
  replicas: ReplicaWatch,
  step: StoredStep,
  run: ActiveRun,
): Promise<void> {
  const { action, sql } = step
  if (action?.kind === 'transaction') await session.retry(() => session.run(sql))
  if (action?.kind === 'ranges') await runRanges(session, replicas, run, step, action)
  if (action?.kind === 'replay') await replay(session, replicas, step, action)
  if (action?.kind === 'snapshots') await outwaitSnapshots(session)
  if (action?.kind === 'unchanged')
    await (step.phase === 'cleanup' ? assertNothingMissed : assertUnchanged)(session, run)
  if (action?.kind === 'verify') await assertEqual(session, step)
  if (action?.kind !== 'exclusive') return
  const statements = [...sql]
  for (const { tables, needed, statements: count } of action.parts) {
    const own = statements.splice(0, count)
    await runExclusively(session, { tables, needed, sql: own })
  }
}

/** A write to a copy that is wrong could fail, and take the application's with it. These are the first steps of an abort. */
async function backToLogging(session: CopyingSession, replicas: ReplicaWatch, run: ActiveRun): Promise<void> {
  const abort = run.plan.online?.abort ?? []
  const unlinking = abort.slice(
    0,
    abort.findIndex(({ action }) => action.kind === 'replay'),
  )
  for (const step of unlinking) await perform(session, replicas, step, run)
  await moveToStage(session, STAGE.logging)
}

async function swap(
  session: CopyingSession,
  { action, sql }: StoredStep,
  run: ActiveRun,
  readSchema: () => Promise<Catalog>,
): Promise<void> {
  await readSchema()
  // What the verification needs must be saved first, as the run may die before it notes the swap.
  await session.connection.execute(run.saving())
  const tables = (action?.kind === 'cut-over' && action.tables) || []
  const needed = `not ${hasTable(run.plan.online?.cutOverMark as string)}`
  const tookMs = await runExclusively(session, {
    tables,
    needed,
    sql,
    before: () => assertUnchanged(session, run),
  })
  session.pace.onCutOver?.(tookMs)
}

/** `truncate` fires no trigger, and a copy has nothing that its table was given later. */
async function assertUnchanged(session: CopyingSession, { plan }: ActiveRun): Promise<void> {
  const { connection } = session
  for (const { table, copy, definition, storage } of plan.online?.copies ?? []) {
    if (!(await session.holds(hasTable(table.name))))
      throw new UnfitCopy(`The table ${label(table)} has gone`)
    if ((await readDefinition(connection, table.name, copy !== undefined)) !== definition)
      throw new UnfitCopy(
        `The columns, indexes, triggers or foreign keys of ${label(table)} have changed since its copy was planned`,
      )
    if (await wasRebuilt(session, table.name, storage))
      throw new UnfitCopy(`${label(table)} was truncated or rebuilt since its copy was planned`)
  }
}

/** No lock lasts from the last check to the swap. The old tables show what came between, and must not be dropped then. */
async function assertNothingMissed(session: CopyingSession, { plan }: ActiveRun): Promise<void> {
  if (await session.holds(stateOf('accepted'))) return
  const findings: string[] = []
  for (const { table, retired, storage } of plan.online?.copies ?? []) {
    if (!retired || !(await session.holds(hasTable(retired.name)))) continue
    const kept = `The old table is kept as ${retired.name}.`
    if ((await readShape(session.connection, retired.name)) !== retired.shape)
      findings.push(`${label(table)} was altered just before the swap, and the new table lacks that. ${kept}`)
    else if (await wasRebuilt(session, retired.name, storage))
      findings.push(
        `${label(table)} was truncated or rebuilt just before the swap, and the new table may still have the former rows. ${kept}`,
      )
  }
  if (findings.length === 0) return
  const remedy = `The new keys are in place. Bring over what is missing, or delete what should be gone. Then run "${setState('accepted', 1)}", and "keywright finish" again.`
  throw new KeywrightError('MIGRATION_FAILED', [...findings, remedy].join('\n'))
}

async function wasRebuilt({ connection }: CopyingSession, name: string, storage?: string): Promise<boolean> {
  if (storage === undefined) return false
  const now = await readStorageId(connection, name)
  // After a failover the numbers are another server's, and only the comparison of the rows can tell.
  const isSameServer = now.split(':')[0] === storage.split(':')[0]
  return isSameServer && now !== storage
}

async function assertEqual(session: CopyingSession, { table, sql }: StoredStep): Promise<void> {
  const wrong = Number(await session.retry(() => session.value(sql[0] as string)))
  if (wrong === 0) return
  throw new UnfitCopy(
    `${table && label(table)} and its copy differ in ${wrong} of their rows`,
    " Was one of Keywright's triggers dropped, or does a column hold a value that its new type cannot?",
  )
}
