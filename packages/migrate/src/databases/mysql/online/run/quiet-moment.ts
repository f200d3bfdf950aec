// MySQL cannot ask for a table's lock without waiting, so the moment for it has to be made. Further sessions take a
// read lock on each table. While one waits it holds nobody up, and once it is granted, new writers wait without
// holding the table. If then no open transaction has any of the tables for a while, the statement is sent. Each read
// lock is let go when the statement stands in line for that table, ahead of the writers. The statement is stopped as
// soon as it is seen to wait for a transaction.
import { setTimeout as sleep } from 'node:timers/promises'
import type { TableName } from '@keywright/sql/internal'
import { readRows } from '../../../../connection.js'
import { isContention } from '../../lock-waits.js'
import { standard } from '../../syntax.js'
import type { ExclusiveWork } from '../step.js'
import { exactView, isWaiting, type LockView, roughView, seesLocks } from './lock-views.js'
import { ReadLocks } from './read-locks.js'
import { type CopyingSession, errnoOf, type HelperSession, INTERRUPTED } from './session.js'

/**
 * A transaction that begins in the few milliseconds after the last look can still be harmed. The longer none has
 * begun, the less likely that is. Where so long a pause never comes, shorter ones are tried.
 */
const QUIET_MS = 30
const HALVED_EVERY_MS = 5000
const SHORTEST_QUIET_MS = 2

/** Further tables get no read lock, as each takes a connection. */
const MOST_READ_LOCKS = 40

/** Its statements must be safe to repeat from their start. */
export interface ExclusiveRun extends ExclusiveWork {
  /** Runs just before each attempt. */
  before?(): Promise<void>
}

/** Whether a statement can take a table's lock. */
export function takesLocks(statement: string): boolean {
  return /^(lock|create|drop|alter|rename|execute) /.test(statement)
}

/** One attempt. Gives the milliseconds for which the statements ran, or `undefined` if they did not get through. */
export async function inQuietMoment(
  session: CopyingSession,
  work: ExclusiveRun,
  waitedMs: number,
): Promise<number | undefined> {
  const [self] = await readRows(session.connection, 'select connection_id() as id, database() as db')
  const tables = inLockOrder(work, self?.db ?? '').slice(0, MOST_READ_LOCKS)
  const sessions = await session.helpers(tables.length + 1)
  const [watcher, ...helpers] = sessions as [HelperSession, ...HelperSession[]]
  const runner = self?.id as string
  const scene = {
    watcher,
    runner,
    own: new Set([runner, ...sessions.map(({ id }) => id)]),
    tables: tables.map(([name]) => name),
  }
  const view = (await seesLocks(watcher)) ? exactView(scene) : roughView(scene)
  const readLocks = new ReadLocks(watcher)
  const quietMs = Math.max(SHORTEST_QUIET_MS, QUIET_MS / 2 ** Math.floor(waitedMs / HALVED_EVERY_MS))

  async function mustStop(sentAt: number): Promise<boolean> {
    const wait = await view.wait(readLocks.names)
    if (!wait) return sleep(0, false)
    if (wait.isApplications) return true
    if (wait.table !== undefined && (await readLocks.release(wait.table))) return false
    return performance.now() - sentAt > session.lockTimeoutMs
  }

  await view.ready()
  await work.before?.()
  try {
    await readLocks.ask(tables, helpers)
    const isQuiet = tables.length === 0 || (await awaitQuiet(view, readLocks, quietMs, session.lockTimeoutMs))
    return isQuiet
      ? await sendWatched(session, work.sql, () => watcher.execute(`kill query ${runner}`), mustStop)
      : undefined
  } finally {
    await readLocks.releaseAll()
  }
}

/** One attempt that queues like any other statement, until the lock timeout. */
export async function withDeadline(session: CopyingSession, work: ExclusiveRun): Promise<number | undefined> {
  const runner = (await session.value('select connection_id()')) as string
  const [watcher] = (await session.helpers(1)) as [HelperSession]
  const isLate = async (sentAt: number): Promise<boolean> => {
    await sleep(2)
    return performance.now() - sentAt > session.lockTimeoutMs && isWaiting(watcher, runner)
  }
  await work.before?.()
  return sendWatched(session, work.sql, () => watcher.execute(`kill query ${runner}`), isLate)
}

/** Each table by its full name. The server first locks those that a statement names, by their bytes. */
function inLockOrder({ tables, sql }: ExclusiveRun, database: string): [string, TableName][] {
  const named = new Map(tables.map((table) => [`${table.schema ?? database}.${table.name}`, table]))
  const rank = (table: TableName): number => (sql[0]?.includes(standard.table(table)) ? 0 : 1)
  return [...named].sort(
    ([a, one], [b, other]) => rank(one) - rank(other) || Buffer.compare(Buffer.from(a), Buffer.from(b)),
  )
}

async function awaitQuiet(
  view: LockView,
  readLocks: ReadLocks,
  quietMs: number,
  timeoutMs: number,
): Promise<boolean> {
  const deadline = performance.now() + timeoutMs / 2
  for (let quietSince: number | undefined; ; await sleep(1)) {
    const areGranted = readLocks.areGranted()
    const use = await view.use()
    const now = performance.now()
    quietSince = areGranted && use === 'free' ? (quietSince ?? now) : undefined
    if (use === 'stuck' || (quietSince === undefined && now > deadline)) return false
    if (quietSince !== undefined && now - quietSince >= quietMs) return view.isStillFree()
  }
}

/** Sends the statements, and asks `mustStop` again and again while one that takes locks is under way. */
async function sendWatched(
  { connection }: CopyingSession,
  statements: readonly string[],
  stop: () => Promise<unknown>,
  mustStop: (sentAt: number) => Promise<boolean>,
): Promise<number | undefined> {
  const startedAt = performance.now()
  try {
    for (const statement of statements) {
      const sentAt = performance.now()
      let isRunning = takesLocks(statement)
      const sent = connection.execute(statement).finally(() => {
        isRunning = false
      })
      const watch = async (): Promise<void> => {
        let isToStop = false
        while (isRunning && !isToStop) isToStop = await mustStop(sentAt)
        if (isRunning) await stop()
      }
      // A late `kill` must not hit the next statement.
      for (const outcome of await Promise.allSettled([sent, watch()])) {
        if (outcome.status === 'rejected') throw outcome.reason
      }
    }
    return Math.round(performance.now() - startedAt)
  } catch (error) {
    await connection.execute('unlock tables').catch(() => {})
    if (isContention(error) || errnoOf(error) === INTERRUPTED) return undefined
    throw error
  }
}
