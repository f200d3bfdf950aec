import type { Session } from './connection.js'
import type { Host } from './host.js'
import { retryingConflicts } from './retry.js'
import { run, type Task, wait } from './task.js'

/**
 * Outside a transaction, Keywright counts on each statement committing alone. MySQL can be set not to do that,
 * and a write would then stay open on a connection of the pool. So the server is asked, once.
 */
export class Autocommit<Tx> {
  #on: boolean | undefined

  /** Runs `work` so that it has committed when it returns, unless `session` is the caller's transaction. */
  ensure<T>(host: Host<Tx>, session: Session<Tx>, work: (session: Session<Tx>) => Task<T>): Task<T> {
    const commitsAlone = this.#on || !host.dialect.autocommit
    return commitsAlone || session.inTransaction ? work(session) : this.#askAndRun(host, session, work)
  }

  /** Asks ahead of need, so that the first call costs no more than the others. */
  *ask(host: Host<Tx>, session: Session<Tx>): Task<void> {
    const { autocommit } = host.dialect
    if (!autocommit || this.#on !== undefined) return
    const [row] = yield* wait(session.query(autocommit.ask))
    this.#on = row?.autocommit !== '0'
  }

  *#askAndRun<T>(host: Host<Tx>, session: Session<Tx>, work: (session: Session<Tx>) => Task<T>): Task<T> {
    yield* this.ask(host, session)
    if (this.#on) return yield* work(session)
    return yield* retryingConflicts(host, session, () => wait(host.transaction((own) => run(work(own)))))
  }
}
