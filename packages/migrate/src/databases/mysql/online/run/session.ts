import { setTimeout as sleep } from 'node:timers/promises'
import { type MigrationConnection, readValue } from '../../../../connection.js'
import { refusal } from '../../../../refusal.js'
import { executeAll } from '../../../executor.js'
import { DEFAULT_LOCK_TIMEOUT_MS, type Pace } from '../../../online.js'
import { pauseAfter, WaitReports } from '../../../pacing.js'
import { describeBlocker, isContention } from '../../lock-waits.js'
import { SQL_MODE } from '../../triggers.js'

/** A batch locks none of the application's rows, so it can be longer than a lock may be. */
const DEFAULT_BATCH_MS = 100

export const LIMIT_IDLING = 'set @keywright_idle = @@session.wait_timeout, session wait_timeout = 10'
export const ALLOW_IDLING = 'set session wait_timeout = @keywright_idle'

/** A further session, and the id by which its statement can be stopped. */
export interface HelperSession extends MigrationConnection {
  readonly id: string
  close(): Promise<void>
}

export const NO_SUCH_TABLE = 1146
export const INTERRUPTED = 1317

export function errnoOf(error: unknown): number {
  return Number((error as { errno?: unknown } | undefined)?.errno)
}

/** The connection of an online change, with the further ones that it opens. */
export class CopyingSession {
  readonly connection: MigrationConnection
  readonly pace: Pace
  readonly lockTimeoutMs: number
  readonly batchMs: number
  readonly reports: WaitReports
  /** Whether a statement can ask for a table's lock without waiting for it, as on MariaDB. */
  readonly hasNoWait: boolean
  readonly #helpers: HelperSession[] = []

  constructor(connection: MigrationConnection, pace: Pace, hasNoWait: boolean) {
    this.connection = connection
    this.pace = pace
    this.hasNoWait = hasNoWait
    this.lockTimeoutMs = pace.lockTimeoutMs ?? DEFAULT_LOCK_TIMEOUT_MS
    this.batchMs = pace.batchMs ?? DEFAULT_BATCH_MS
    this.reports = new WaitReports(pace)
  }

  /** Runs `work` under the settings that the steps count on, whatever the account's defaults are. */
  async enter<T>(work: () => Promise<T>): Promise<T> {
    const isolation = (await this.value("show variables like 'transaction_isolation'")) ?? 'tx_isolation'
    const settings = Object.entries({
      sql_mode: SQL_MODE,
      // At this level `insert … select` locks none of the rows that it reads.
      [isolation]: "'READ-COMMITTED'",
      // The copies are filled in any order, and no foreign key that is added may scan one.
      foreign_key_checks: '0',
      unique_checks: '1',
      // A timestamp in the hour that clocks repeat has no other exact spelling.
      time_zone: "'+00:00'",
      innodb_lock_wait_timeout: '1',
      lock_wait_timeout: '1',
      group_concat_max_len: '1000000',
      auto_increment_increment: '1',
      ...(this.hasNoWait ? {} : { information_schema_stats_expiry: '0' }),
    })
    const assign = (each: (name: string, value: string) => string): Promise<unknown> =>
      this.connection.execute(`set ${settings.map(([name, value]) => each(name, value)).join(', ')}`)
    await assign((name) => `@keywright_online_${name} = @@session.${name}`)
    await assign((name, value) => `session ${name} = ${value}`)
    try {
      return await work()
    } finally {
      await Promise.allSettled(this.#helpers.splice(0).map((helper) => helper.close()))
      // A lost connection has no settings to restore.
      await assign((name) => `session ${name} = @keywright_online_${name}`).catch(() => {})
    }
  }

  value(query: string): Promise<string | undefined> {
    return readValue(this.connection, query)
  }

  async holds(condition: string): Promise<boolean> {
    return (await this.value(`select (${condition}) is true as holds`)) === '1'
  }

  run(statements: readonly string[]): Promise<void> {
    return executeAll(this.connection, statements)
  }

  /** Runs statements, and gives the time that the server spent on them. A batch cannot shrink the rest. */
  async timed(statements: readonly string[]): Promise<number> {
    const startedAt = performance.now()
    await this.run(['do 0'])
    const sentAt = performance.now()
    await this.run(statements)
    return Math.max(1, performance.now() - sentAt - (sentAt - startedAt) * statements.length)
  }

  /** How many rows a statement has written. */
  async count(statement: string): Promise<number> {
    await this.connection.execute(statement)
    return Number(await this.value('select row_count() as written'))
  }

  async transaction<T>(work: () => Promise<T>): Promise<T> {
    await this.connection.execute('start transaction')
    try {
      const result = await work()
      await this.connection.execute('commit')
      return result
    } catch (error) {
      await this.connection.execute('rollback').catch(() => {})
      throw error
    }
  }

  /** For work that holds the application up. If this process hangs or is cut off, the server soon frees its locks. */
  async whileHolding<T>(work: () => Promise<T>): Promise<T> {
    await this.connection.execute(LIMIT_IDLING)
    try {
      return await work()
    } finally {
      await this.connection.execute(ALLOW_IDLING).catch(() => {})
    }
  }

  /** Repeats `work` until it meets no lock. */
  async retry<T>(work: () => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await work()
      } catch (error) {
        if (!isContention(error)) throw error
        await this.giveWay(attempt)
      }
    }
  }

  /** Waits after an attempt that met a lock. */
  async giveWay(attempt: number): Promise<void> {
    if (attempt >= 2)
      await this.reports.tell(async () => `Waiting for a lock. ${await describeBlocker(this.connection)}`)
    await sleep(pauseAfter(attempt, this.lockTimeoutMs))
  }

  /** So many further sessions. They stay open until `enter` ends. */
  async helpers(count: number): Promise<HelperSession[]> {
    while (this.#helpers.length < count) {
      const opened = await this.connection.another?.()
      if (!opened) throw refusal('An online change on MySQL needs to open further connections.')
      const helper = { ...opened, id: (await readValue(opened, 'select connection_id() as id')) as string }
      this.#helpers.push(helper)
      await helper.execute('set session autocommit = 1, lock_wait_timeout = 1')
    }
    return this.#helpers.slice(0, count)
  }
}
