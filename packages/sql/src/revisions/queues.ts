import type { Session } from '../connection.js'
import { quoteTable } from '../dialect/index.js'
import type { EntityModel, Host } from '../host.js'
import { raw } from '../statement.js'
import { type Task, wait } from '../task.js'
import { Turns } from '../turns.js'

/** PostgreSQL's lock table is shared by the whole server, and holds a few thousand locks by default. */
const LOCKS_PER_TRANSACTION = 200

interface TransactionQueue {
  readonly turns: Turns<string>
  readonly locked: Set<string>
}

/**
 * Lines up appends to one id. The primary key alone keeps versions right; waiting in line keeps a
 * process's calls in order, and spares transactions the conflicts that would abort them.
 */
export class AppendQueues<Tx> {
  readonly #host: Host<Tx>
  readonly #outside: Turns<string> = new Turns()
  readonly #transactions = new WeakMap<object, TransactionQueue>()

  constructor(host: Host<Tx>) {
    this.#host = host
  }

  /**
   * Each transaction has its own line: behind a call that waits for its locks, it would wait for ever. All its
   * appends stand in that line, so that one that goes back to a savepoint takes no other's rows with it.
   */
  inOrder<T>(names: readonly string[], session: Session<Tx>, work: () => Task<T>): Task<T> {
    if (this.#host.synchronous) return work()
    return session.inTransaction
      ? this.#scope(session).turns.take(['all'], work)
      : this.#outside.take(names, work)
  }

  /** Makes other transactions that append to these ids wait for this one, where the database can. */
  *lock(model: EntityModel<Tx>, names: readonly string[], session: Session<Tx>): Task<void> {
    if (!session.inTransaction) return
    const { dialect } = this.#host
    if (dialect.becomeWriter)
      yield* wait(session.execute(dialect.becomeWriter(raw(quoteTable(dialect, model.table)))))
    if (!dialect.lockNames) return
    const { locked } = this.#scope(session)
    const wanted = names.filter((name) => !locked.has(name)).sort()
    if (wanted.length === 0 || locked.size + wanted.length > LOCKS_PER_TRANSACTION) return
    for (const name of wanted) locked.add(name)
    yield* wait(session.query(dialect.lockNames(wanted)))
  }

  #scope(session: Session<Tx>): TransactionQueue {
    const owner = (session.tx ?? session) as object
    const scope = this.#transactions.get(owner) ?? { turns: new Turns<string>(), locked: new Set() }
    this.#transactions.set(owner, scope)
    return scope
  }
}
