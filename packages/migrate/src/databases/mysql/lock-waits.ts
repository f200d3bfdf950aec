// A schema change waits for every open transaction that has touched its table, and all later queries queue behind
// it. By default it would wait for a day or a year. Here it gives way after a short time, and tries again.
import { setTimeout as sleep } from 'node:timers/promises'
import { type MigrationConnection, readRows } from '../../connection.js'
import type { Pace } from '../online.js'
import { WaitReports } from '../pacing.js'

/** A generated migration that has found its tables free cannot try again, so it makes one long attempt at each lock. */
export const LIMIT_LOCK_WAITS: readonly string[] = [
  'set @keywright_usual_wait = cast(coalesce(@keywright_usual_wait, @@session.lock_wait_timeout) as unsigned)',
  'set session lock_wait_timeout = 60',
]

export const RESTORE_LOCK_WAITS: readonly string[] = [
  'set session lock_wait_timeout = cast(coalesce(@keywright_usual_wait, @@session.lock_wait_timeout) as unsigned)',
  'set @keywright_usual_wait = null',
]

const DEFAULT_TIMEOUT_MS = 1000

/** A lock timeout and a deadlock. */
const CONTENTION = [1205, 1213]

/** The statements behind which other sessions queue. Those that a change prepares are schema changes too. */
const SCHEMA_CHANGE = /^(alter|create|drop|execute) /

/** Who holds a table's lock shows only in optional parts of the servers. It is nearly always the oldest transaction. */
export const OLDEST_TRANSACTION: string = `select p.id as id, p.user as account, timestampdiff(second, t.trx_started, now()) as seconds
  from information_schema.innodb_trx as t join information_schema.processlist as p on p.id = t.trx_mysql_thread_id
  where p.id <> connection_id() order by p.db <=> database() desc, t.trx_started limit 1`

/** The servers count in whole seconds. */
export function secondsOf(lockTimeoutMs: number): number {
  return Math.max(1, Math.ceil(lockTimeoutMs / 1000))
}

interface LockAttempts {
  /** Runs `work` with a short wait for locks. */
  briefly<T>(work: () => Promise<T>): Promise<T>
  /** Tells who is in the way, and lets other queries through for a while. */
  giveWay(): Promise<void>
}

export function lockAttempts(connection: MigrationConnection, pace: Pace): LockAttempts {
  const seconds = secondsOf(pace.lockTimeoutMs ?? DEFAULT_TIMEOUT_MS)
  const reports = new WaitReports(pace)
  return {
    async briefly(work) {
      await connection.execute(
        `set @keywright_wait = @@session.lock_wait_timeout, lock_wait_timeout = ${seconds}`,
      )
      try {
        return await work()
      } finally {
        // A lost connection has no setting to restore.
        await connection.execute('set lock_wait_timeout = @keywright_wait').catch(() => {})
      }
    },
    async giveWay() {
      await reports.tell(async () => `Waiting for a lock. ${await describeBlocker(connection)}`)
      await sleep(seconds * 1000 * (0.5 + Math.random()))
    },
  }
}

/** The same session, on which a statement that meets a lock is repeated until it gets it. */
export function retryingLocks(connection: MigrationConnection, pace: Pace): MigrationConnection {
  const { briefly, giveWay } = lockAttempts(connection, pace)
  /** The statements of the open transaction. A deadlock rolls them all back. */
  let transaction: string[] | undefined

  function send(sql: string): Promise<unknown> {
    return SCHEMA_CHANGE.test(sql) ? briefly(() => connection.execute(sql)) : connection.execute(sql)
  }

  async function execute(sql: string): Promise<unknown> {
    if (sql === 'start transaction') transaction = []
    if (sql === 'rollback') transaction = undefined
    for (let lost: readonly string[] = []; ; lost = transaction ?? []) {
      try {
        for (const earlier of lost) await send(earlier)
        const result = await send(sql)
        if (sql === 'commit') transaction = undefined
        transaction?.push(sql)
        return result
      } catch (error) {
        if (!isContention(error)) throw error
        if (transaction) await connection.execute('rollback')
        await giveWay()
      }
    }
  }

  return { dialect: connection.dialect, query: (sql) => connection.query(sql), execute }
}

export function isContention(error: unknown): boolean {
  return CONTENTION.includes(Number((error as { errno?: unknown } | undefined)?.errno))
}

export async function describeBlocker(connection: MigrationConnection): Promise<string> {
  const rows = await readRows(connection, OLDEST_TRANSACTION).catch(() => undefined)
  if (!rows) return 'With the PROCESS privilege Keywright could say who holds it.'
  const [row] = rows
  if (!row) return 'No transaction is open, so look for a backup or a LOCK TABLES in SHOW PROCESSLIST.'
  return `The oldest transaction is that of connection ${row.id} (${row.account}), open for ${row.seconds} s.`
}
