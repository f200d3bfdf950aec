import { setTimeout as sleep } from 'node:timers/promises'
import { type MigrationConnection, readRows, readValue } from '../../../../connection.js'
import { DEFAULT_LOCK_TIMEOUT_MS, type Locks, type Pace } from '../../../online.js'
import { pauseAfter, WaitReports } from '../../../pacing.js'
import { blockerQuery, CONTENTION, codeOf } from '../../locks.js'
import { dollarQuoted, syntax } from '../../syntax.js'

const { literal } = syntax
const FIRST_SHARE = 0.2
const SHARE_AN_ATTEMPT = 0.05

const BEFORE_LOCKS = 'keywright.ms_before_locks'

/** What a transaction does while it takes its locks. */
export interface WhileLocking {
  /** They run under a lock that keeps schema changes out and lets the application go on. */
  readonly checks?: readonly string[]
  /** They run among the locks: a query locks its view before the tables, and holds it while it waits for them. */
  readonly drops?: readonly string[]
}

/** Settings that not every platform has. */
const WHERE_POSSIBLE: readonly string[] = [
  // The server ends a killed run's statement, and frees its lock.
  "client_connection_check_interval = '250ms'",
  'tcp_keepalives_idle = 30',
  'tcp_keepalives_interval = 10',
  // Written pages go to the disk at once. Left in the kernel's cache, they go in bursts that hold up every commit.
  "backend_flush_after = '256kB'",
]

/** Statements as one. It commits by itself, so that no lock is ever held while the server waits for us. */
export function asOne(statements: readonly string[]): string {
  return `do ${dollarQuoted(`begin\n${statements.map((sql) => `execute ${dollarQuoted(sql)};\n`).join('')}end`)}`
}

/** No query queues behind this lock, so it can wait for longer than autovacuum takes to yield. */
function weakLock(tables: readonly string[]): string[] {
  return [
    "select set_config('lock_timeout', (setting::integer + 1000)::text, true) from pg_settings where name = 'deadlock_timeout'",
    `lock table ${tables.join(', ')} in share update exclusive mode`,
  ]
}

/** The connection of an online change: it gives way to the application, and tries again for as long as it takes. */
export class OnlineSession {
  readonly connection: MigrationConnection
  readonly lockTimeoutMs: number
  readonly batchMs: number
  readonly pace: Pace
  readonly reports: WaitReports

  constructor(connection: MigrationConnection, pace: Pace) {
    this.connection = connection
    this.pace = pace
    this.reports = new WaitReports(pace)
    this.lockTimeoutMs = pace.lockTimeoutMs ?? DEFAULT_LOCK_TIMEOUT_MS
    this.batchMs = pace.batchMs ?? 20
  }

  /** Runs `work` under the settings that the steps count on, whatever the role's defaults are. */
  async enter<T>(searchPath: string | undefined, work: () => Promise<T>): Promise<T> {
    const settings = {
      statement_timeout: '0',
      transaction_timeout: '0',
      lock_timeout: '0',
      default_transaction_isolation: 'read committed',
      jit: 'off',
      // Scans and index builds leave the other cores to the application.
      max_parallel_workers_per_gather: '0',
      max_parallel_maintenance_workers: '0',
      // Counting links would otherwise write temporary files in a burst, behind which commits wait for the disk.
      work_mem: '64MB',
      ...(searchPath === undefined ? {} : { search_path: searchPath }),
    }
    const reads = Object.keys(settings).map((name) => `current_setting('${name}', true) as ${name}`)
    const [before = {}] = await readRows(this.connection, `select ${reads.join(', ')}`)
    const set = (values: Readonly<Record<string, string | null>>): Promise<unknown> => {
      // A setting that this server lacks reads as null.
      const known = Object.entries(values).filter(([name]) => before[name] !== null)
      const calls = known.map(([name, value]) => `set_config('${name}', ${literal(value ?? '')}, false)`)
      return this.connection.execute(`select ${calls.join(', ')}`)
    }
    await set(settings)
    for (const setting of WHERE_POSSIBLE) await this.connection.execute(`set ${setting}`).catch(() => {})
    try {
      return await work()
    } finally {
      await set(before).catch(() => {})
    }
  }

  /** Commits the statements together, after taking `locks`. Gives the milliseconds of the attempt that did. */
  commit(statements: readonly string[], locks?: Locks, locking: WhileLocking = {}): Promise<number> {
    return this.retry(async (attempt) => {
      const start = performance.now()
      await this.connection.execute(
        asOne([...this.#locking(locks, locking, attempt), this.timeout(attempt), ...statements]),
      )
      return performance.now() - start
    }, locks?.tables)
  }

  /** How long the last commit with locks had run when it asked for the first that holds a query up. */
  async msBeforeLocks(): Promise<number> {
    return Number(await readValue(this.connection, `select current_setting('${BEFORE_LOCKS}')`))
  }

  /** Returns once autovacuum has yielded these tables. No query waits meanwhile. */
  async outwaitVacuum(tables: readonly string[]): Promise<void> {
    await this.retry(() => this.connection.execute(asOne(weakLock(tables))), tables)
  }

  /** Repeats `work` until it meets no lock. `tables` are where to look for the one who holds it. */
  async retry<T>(work: (attempt: number) => Promise<T>, tables: readonly string[] = []): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await work(attempt)
      } catch (error) {
        await this.giveWay(error, attempt, tables)
      }
    }
  }

  /**
   * How long an attempt waits for locks. Most that fail have met a transaction which waits for us in turn, so that
   * waiting on would only hold it up. The first therefore give up early, and later ones take the whole timeout.
   */
  waitMs(attempt: number): number {
    const share = Math.min(1, FIRST_SHARE + attempt * SHARE_AN_ATTEMPT)
    return Math.ceil(this.lockTimeoutMs * share)
  }

  /** The statement that limits each further wait for a lock in its transaction. */
  timeout(attempt: number): string {
    return `set local lock_timeout = ${this.waitMs(attempt)}`
  }

  /** Waits after an attempt that met a lock. Any other error is thrown. */
  async giveWay(error: unknown, attempt: number, tables: readonly string[]): Promise<void> {
    if (!CONTENTION.includes(codeOf(error))) throw error
    if (attempt >= 2) await this.reports.tell(() => this.#blocker(tables))
    await sleep(pauseAfter(attempt, this.lockTimeoutMs))
  }

  /**
   * The weak lock comes first, and the strong ones share one timeout. Their order turns, as any one order can
   * deadlock with the application's.
   */
  #locking(locks: Locks | undefined, { checks = [], drops = [] }: WhileLocking, attempt: number): string[] {
    if (!locks) return []
    const { tables, mode } = locks
    const takers = [
      ...(drops.length > 0 ? [drops] : []),
      ...tables.map((table) => [`lock table ${table} in ${mode} mode`]),
    ]
    const turn = attempt % takers.length
    const order = [...takers.slice(turn), ...takers.slice(0, turn)].flat()
    const nowMs = 'extract(epoch from clock_timestamp()) * 1000'
    const left = `greatest(1, current_setting('keywright.deadline')::numeric - ${nowMs})::integer::text`
    return [
      ...weakLock(tables),
      ...checks,
      `select set_config('${BEFORE_LOCKS}', (${nowMs} - extract(epoch from statement_timestamp()) * 1000)::text, false)`,
      `select set_config('keywright.deadline', (${nowMs} + ${this.waitMs(attempt)})::text, true)`,
      ...order.flatMap((statement) => [`select set_config('lock_timeout', ${left}, true)`, statement]),
    ]
  }

  async #blocker(tables: readonly string[]): Promise<string> {
    const oids = tables.map((table) => `to_regclass(${literal(table)})`).join(', ')
    const blocker = await readValue(this.connection, blockerQuery(`array[${oids}]::regclass[]`))
    return `Waiting for a lock${blocker ?? ''}.`
  }
}
