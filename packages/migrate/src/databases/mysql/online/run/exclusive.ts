// Runs statements that need tables to themselves. A statement that waits for such a lock holds up every query that
// comes after it. Worse, if a transaction that has the table asks for more, the server ends that circle by failing the
// application. So these statements never wait for a transaction: they run at a moment when none has their tables.
// MariaDB can simply try. For MySQL, see `quiet-moment.ts`.
import { setTimeout as sleep } from 'node:timers/promises'
import { describeBlocker, isContention } from '../../lock-waits.js'
import { type ExclusiveRun, inQuietMoment, takesLocks, withDeadline } from './quiet-moment.js'
import { type CopyingSession, errnoOf } from './session.js'

/** With `--lock-timeout`, queries are made to queue once no free moment has come for this long. */
const QUEUE_AFTER_MS = 5000
const REPORT_AFTER_MS = 1000
const TRIES_IN_A_ROW = 20
const TIMED_OUT = 1969

const QUEUEING =
  'With --lock-timeout 100ms queries queue behind each attempt, and a transaction can fail with a deadlock.'

/** Gives the milliseconds of the attempt that succeeded. */
export async function runExclusively(session: CopyingSession, work: ExclusiveRun): Promise<number> {
  const startedAt = performance.now()
  for (;;) {
    const waitedMs = performance.now() - startedAt
    const queues = session.pace.lockTimeoutMs !== undefined && waitedMs > QUEUE_AFTER_MS
    // A statement that was stopped may have got through all the same.
    if (!(await session.holds(work.needed))) return 0
    const tookMs = await session.whileHolding(() => {
      if (session.hasNoWait) return tryOnMariaDb(session, work, queues)
      return queues ? withDeadline(session, work) : inQuietMoment(session, work, waitedMs)
    })
    if (tookMs !== undefined) return tookMs
    if (waitedMs > REPORT_AFTER_MS) await session.reports.tell(() => describeWait(session, queues))
    // A long wait is for a long transaction, and need not keep the server busy.
    await sleep((queues ? session.lockTimeoutMs : Math.min(5 + waitedMs / 200, 200)) * (0.5 + Math.random()))
  }
}

async function describeWait({ connection, pace }: CopyingSession, queues: boolean): Promise<string> {
  const blocker = await describeBlocker(connection)
  if (queues) return `Waiting for a lock. ${blocker}`
  const advice = pace.lockTimeoutMs === undefined ? ` ${QUEUEING}` : ''
  return `Waiting for a moment when no transaction holds the tables. ${blocker}${advice}`
}

async function tryOnMariaDb(
  session: CopyingSession,
  work: ExclusiveRun,
  queues: boolean,
): Promise<number | undefined> {
  await work.before?.()
  for (let tries = 0; tries < (queues ? 1 : TRIES_IN_A_ROW); tries++) {
    const startedAt = performance.now()
    try {
      await sendToMariaDb(session, work.sql, queues)
      return Math.round(performance.now() - startedAt)
    } catch (error) {
      await session.connection.execute('unlock tables').catch(() => {})
      if (!isContention(error) && errnoOf(error) !== TIMED_OUT) throw error
    }
  }
  return undefined
}

async function sendToMariaDb(
  session: CopyingSession,
  statements: readonly string[],
  queues: boolean,
): Promise<void> {
  const limit = queues ? `max_statement_time = ${session.lockTimeoutMs / 1000}` : 'lock_wait_timeout = 0'
  let isLocked = false
  for (const statement of statements) {
    const limits = [
      ...(!isLocked && takesLocks(statement) ? [limit] : []),
      // The check of a foreign key locks the parent inside InnoDB alone, and only `alter table` waits for that.
      ...(/^(alter|execute) /.test(statement) ? ['innodb_lock_wait_timeout = 0'] : []),
    ]
    const prefix = limits.length > 0 ? `set statement ${limits.join(', ')} for ` : ''
    await session.connection.execute(prefix + statement)
    isLocked ||= statement.startsWith('lock tables')
  }
}
