// Empties the logs: each row that they name is taken out of its copy, and copied again as it is now. To move to
// another stage, the last entries are replayed while the stage's row is locked, for which all writers wait.
import type { StoredStep } from '../../../../journal-format.js'
import { nextBatchSize } from '../../../pacing.js'
import { isContention } from '../../lock-waits.js'
import { STAGE, STATE, stateOf } from '../names.js'
import { hasTable } from '../step.js'
import type { ReplicaWatch } from './replicas.js'
import { type CopyingSession, errnoOf } from './session.js'
import { withoutStaleRows } from './stale-rows.js'

const FIRST_ENTRIES = 200
const MOST_ENTRIES = 50_000

/** MariaDB's and MySQL's errors for a statement that has run out of time. */
const TIMED_OUT = [1969, 3024]

type ReplayAction = Extract<StoredStep['action'], { kind: 'replay' }>

interface ReplayedLog {
  readonly take: string
  readonly evict: string
  readonly sql: readonly string[]
  /** How many entries one batch takes. */
  size: number
}

export async function replay(
  session: CopyingSession,
  replicas: ReplicaWatch,
  step: StoredStep,
  { logs: stored, stage: wanted }: ReplayAction,
): Promise<void> {
  if (wanted === STAGE.off) return moveToStage(session, wanted)
  const statements = [...step.sql]
  const logs = stored.map((log) => ({
    ...log,
    sql: statements.splice(0, log.statements),
    size: FIRST_ENTRIES,
  }))
  const stage = Number(await session.value(`select ${stateOf('stage')}`))
  if (wanted !== undefined && stage >= wanted) return
  const evict = logs.map((log) => log.evict)
  const drain = async (stage: number): Promise<boolean> => {
    let areEmpty = true
    for (const log of logs) areEmpty = (await replayBatch(session, log)) && areEmpty
    if (areEmpty) await setStage(session, stage)
    return areEmpty
  }
  for (let attempt = 0; ; attempt++) {
    // Once the triggers write to the copies, nobody else may while they do.
    if (stage === STAGE.logging) await catchUp(session, replicas, logs)
    if (wanted === undefined) return
    if (await withoutStaleRows(session, evict, () => whileWritersWait(session, () => drain(wanted)))) return
    await session.giveWay(attempt)
  }
}

/** For a stage that needs no empty logs. */
export async function moveToStage(session: CopyingSession, stage: number): Promise<void> {
  if (!(await session.holds(hasTable(STATE)))) return
  const move = (): Promise<boolean> => setStage(session, stage).then(() => true)
  for (let attempt = 0; !(await whileWritersWait(session, move)); attempt++) await session.giveWay(attempt)
}

function setStage(session: CopyingSession, stage: number): Promise<void> {
  return session.run([`update ${STATE} set amount = ${stage} where name = 'stage'`])
}

/** Returns once one batch has been enough for each log. */
async function catchUp(
  session: CopyingSession,
  replicas: ReplicaWatch,
  logs: readonly ReplayedLog[],
): Promise<void> {
  for (let areEmpty = false; !areEmpty; ) {
    areEmpty = true
    for (const log of logs) {
      await replicas.awaitAll()
      const isEmpty = await withoutStaleRows(session, [log.evict], () =>
        session.transaction(() => replayBatch(session, log)),
      )
      areEmpty &&= isEmpty
    }
  }
}

/** Returns whether it has taken every entry that was there. */
async function replayBatch(session: CopyingSession, log: ReplayedLog): Promise<boolean> {
  const taken = await session.count(`${log.take} limit ${log.size}`)
  if (taken === 0) return true
  const tookMs = await session.timed(log.sql)
  if (taken < log.size) return true
  const size = nextBatchSize(log.size, tookMs, session.batchMs, MOST_ENTRIES)
  // A batch must stay larger than what the writers add meanwhile, however slow the server is.
  log.size = Math.max(size, FIRST_ENTRIES)
  return false
}

/**
 * Runs `work` in a transaction, once every writer that is under way has committed and while new ones wait. If that
 * closes a circle of waits, the server rolls this transaction back, as it has done the least. Returns `false` then,
 * and at the lock timeout.
 */
async function whileWritersWait(session: CopyingSession, work: () => Promise<boolean>): Promise<boolean> {
  const { lockTimeoutMs } = session
  const read = `amount from ${STATE} where name = 'stage' for update`
  const lock = session.hasNoWait
    ? `set statement max_statement_time = ${lockTimeoutMs / 1000} for select ${read}`
    : `select /*+ max_execution_time(${lockTimeoutMs}) */ ${read}`
  try {
    return await session.whileHolding(() => session.transaction(() => session.run([lock]).then(work)))
  } catch (error) {
    if (isContention(error) || TIMED_OUT.includes(errnoOf(error))) return false
    throw error
  }
}
