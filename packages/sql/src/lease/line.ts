import { AsyncResource } from 'node:async_hooks'
import type { Connection, Session } from '../connection.js'
import type { Host } from '../host.js'
import { backOff, retryingConflicts } from '../retry.js'
import type { TableAccess } from '../tables/access.js'
import { runAsync, type Task, wait } from '../task.js'
import { Dedicated } from './dedicated.js'
import { HistoryWatch } from './history/watch.js'
import { Ledger } from './ledger.js'

export type Job<T> = (ledger: Ledger) => Task<T>

/** One handle's line to the lease tables. `need` starts the message of `NOT_SET_UP`. */
export class LeaseLine<Tx> {
  readonly host: Host<Tx>
  readonly history: HistoryWatch = new HistoryWatch()
  readonly #tables: TableAccess<Tx>
  readonly #dedicated: Dedicated | undefined
  readonly #context: AsyncResource = new AsyncResource('keywright.lease')

  constructor(host: Host<Tx>, tables: TableAccess<Tx>) {
    this.host = host
    this.#tables = tables
    const open = host.openLeaseConnection
    this.#dedicated = open && new Dedicated(() => open.call(host), host.dialect.autocommit?.turnOn)
  }

  /** Whether this caller cannot wait for a lease that commits: its transaction is the database's one writer. */
  blocks(session: Session<Tx>): boolean {
    return !this.#dedicated && session.inTransaction
  }

  /** Whether a transaction is open that background work would join. */
  get busy(): boolean {
    return !this.#dedicated && this.detached(() => this.host.session(undefined).inTransaction)
  }

  /** Runs `action` outside the caller's asynchronous context, in which an ORM may keep a transaction. */
  detached<T>(action: () => T): T {
    return this.#context.runInAsyncScope(action)
  }

  /** Runs a job of which each statement commits alone. `session`, if given, is in no transaction. */
  committed<T>(need: string, job: Job<T>, session?: Session<Tx>): Task<T> {
    const alone = (connection: Connection): Task<T> =>
      this.on({ ...connection, tx: undefined, inTransaction: false }, need, job)
    if (this.#dedicated) return wait(this.#dedicated.run((connection) => runAsync(alone(connection))))
    const outside = (): Session<Tx> => {
      const current = session ?? this.host.session(undefined)
      if (current.inTransaction) throw new Error('A transaction began while a lease was under way.')
      return current
    }
    return alone({
      query: (statement) => outside().query(statement),
      execute: (statement) => outside().execute(statement),
    })
  }

  /** Runs a job on the caller's session, and so in its transaction if it has one. */
  on<T>(session: Session<Tx>, need: string, job: Job<T>): Task<T> {
    return retryingConflicts(this.host, session, () =>
      this.#tables.useToWrite(session, need, () => this.history.run(this.#ledger(session), job)),
    )
  }

  read<T>(session: Session<Tx>, need: string, job: Job<T>): Task<T> {
    return this.#tables.use(session, need, () => job(this.#ledger(session)))
  }

  *close(): Task<void> {
    yield* wait(this.#dedicated?.close())
  }

  #ledger(session: Session<Tx>): Ledger {
    return new Ledger(this.host, session, (attempt) => backOff(this.host, attempt))
  }
}
