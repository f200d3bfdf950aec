// Who has the tables that a statement is about to lock? `performance_schema` says so exactly. Where that is off, as it
// is by default on some managed services, every open transaction in the database has to be taken for one that does.
import { setTimeout as sleep } from 'node:timers/promises'
import { type MigrationConnection, readRows } from '../../../../connection.js'
import { mayRun } from '../facts.js'
import { freshTransactions, LIST_AGE_MS } from './snapshots.js'

/** `stuck`: a transaction has one table and waits for another, so it cannot end before the attempt does. */
export type TableUse = 'free' | 'held' | 'stuck'

export interface LockView {
  /** Returns once the view can be used. */
  ready(): Promise<void>
  /** As far as can be told at any time. */
  use(): Promise<TableUse>
  /** The last look before the statement is sent. */
  isStillFree(): Promise<boolean>
  /** What the running statement waits for, if anything. `candidates` are the tables that the attempt itself has locked. */
  wait(
    candidates: readonly string[],
  ): Promise<{ table?: string | undefined; isApplications: boolean } | undefined>
}

/** The sessions and tables of one attempt. Tables are named as `database.table`. */
export interface LockScene {
  readonly watcher: MigrationConnection
  /** The session of the statement, and all those of this run. */
  readonly runner: string
  readonly own: ReadonlySet<string>
  readonly tables: readonly string[]
}

const LOCKS = `select concat(l.object_schema, '.', l.object_name) as name, t.processlist_id as session,
    l.lock_status = 'GRANTED' as granted, e.autocommit as autocommit
  from performance_schema.metadata_locks as l join performance_schema.threads as t on t.thread_id = l.owner_thread_id
  left join performance_schema.events_transactions_current as e on e.thread_id = t.thread_id
  where l.object_type = 'TABLE' and t.processlist_id is not null`

/** Whether this account sees who holds a table. The query itself holds some. */
export async function seesLocks(connection: MigrationConnection): Promise<boolean> {
  return (
    (await mayRun(connection, `${LOCKS} limit 0`)) && (await connection.query(`${LOCKS} limit 1`)).length > 0
  )
}

export function exactView({ watcher, runner, own, tables }: LockScene): LockView {
  async function look() {
    const locks = await readRows(watcher, LOCKS)
    const others = locks.filter(({ session }) => !own.has(session ?? ''))
    // A statement that commits by itself starts again after a deadlock, and the application never knows.
    const held = others.filter(({ granted, autocommit }) => granted === '1' && autocommit !== 'YES')
    const wanted = locks.find(({ session, granted }) => session === runner && granted === '0')
    return {
      held,
      waiting: others.filter(({ granted }) => granted === '0'),
      wanted: wanted?.name ?? undefined,
    }
  }
  return {
    ready: async () => {},
    async use() {
      const { held, waiting } = await look()
      const holders = held.filter(({ name }) => tables.includes(name ?? ''))
      if (holders.length === 0) return 'free'
      return holders.some(({ session }) => waiting.some((lock) => lock.session === session))
        ? 'stuck'
        : 'held'
    },
    isStillFree: async () => true,
    async wait() {
      const { held, wanted } = await look()
      return wanted === undefined
        ? undefined
        : { table: wanted, isApplications: held.some(({ name }) => name === wanted) }
    },
  }
}

/** A statement locks its tables in the order of their names, so the first candidate is the one that it waits for. */
export function roughView({ watcher, runner, own }: LockScene): LockView {
  return {
    ready: () => sleep(LIST_AGE_MS),
    use: async () => 'free',
    async isStillFree() {
      const open = await freshTransactions(watcher)
      return open?.every(({ connection, is_here }) => is_here !== '1' || own.has(connection ?? '')) ?? false
    },
    async wait([first]) {
      // It needs a moment to take the last table, and to ask for the next.
      await sleep(1)
      return (await isWaiting(watcher, runner)) ? { table: first, isApplications: false } : undefined
    },
  }
}

/** MySQL fails to read `information_schema.processlist` while any running statement has an emoji. */
export async function isWaiting(watcher: MigrationConnection, id: string): Promise<boolean> {
  const sessions = await readRows(watcher, 'show processlist')
  return sessions.some(({ Id, State }) => Id === id && /^Waiting for.*lock$/.test(State ?? ''))
}
