import { failureOf, type TableName } from '@keywright/sql/internal'
import { isContention } from '../../lock-waits.js'
import { standard } from '../../syntax.js'
import {
  ALLOW_IDLING,
  errnoOf,
  type HelperSession,
  INTERRUPTED,
  LIMIT_IDLING,
  NO_SUCH_TABLE,
} from './session.js'

interface ReadLock {
  readonly helper: HelperSession
  /** A table that is gone, or that this account may not lock, counts as `granted`. */
  state: 'waiting' | 'granted' | 'missed'
}

/** A read lock on each of some tables. Each has a session of its own, so that none waits while it holds a table. */
export class ReadLocks {
  readonly #locks = new Map<string, ReadLock>()
  readonly #watcher: HelperSession
  readonly #used: HelperSession[] = []
  #failure: unknown

  constructor(watcher: HelperSession) {
    this.#watcher = watcher
  }

  /** In the order in which they were asked for. */
  get names(): string[] {
    return [...this.#locks.keys()]
  }

  /** Throws the error of a session that is lost. */
  areGranted(): boolean {
    if (this.#failure) throw this.#failure
    return [...this.#locks.values()].every(({ state }) => state === 'granted')
  }

  /** Returns once the requests are on their way. */
  async ask(
    tables: readonly (readonly [name: string, table: TableName])[],
    helpers: readonly HelperSession[],
  ): Promise<void> {
    this.#used.push(...helpers)
    await Promise.all(helpers.map((helper) => helper.execute(LIMIT_IDLING)))
    for (const [at, [name, table]] of tables.entries()) {
      const helper = helpers[at] as HelperSession
      const lock: ReadLock = { helper, state: 'waiting' }
      this.#locks.set(name, lock)
      helper.execute(`lock tables ${standard.table(table)} read`).then(
        () => Object.assign(lock, { state: 'granted' }),
        (error: unknown) => Object.assign(lock, { state: this.#stateAfter(error) }),
      )
    }
  }

  #stateAfter(error: unknown): ReadLock['state'] {
    if (errnoOf(error) === NO_SUCH_TABLE || failureOf(error) === 'denied') return 'granted'
    if (errnoOf(error) !== INTERRUPTED && !isContention(error)) this.#failure = error
    return 'missed'
  }

  /** Returns whether there was such a lock. */
  async release(name: string): Promise<boolean> {
    const lock = this.#locks.get(name)
    if (!lock) return false
    this.#locks.delete(name)
    // The first `kill` may arrive before the statement that it is meant for.
    while (lock.state === 'waiting') await this.#watcher.execute(`kill query ${lock.helper.id}`)
    if (lock.state === 'granted') await lock.helper.execute('unlock tables')
    return true
  }

  async releaseAll(): Promise<void> {
    await Promise.all(this.names.map((name) => this.release(name)))
    await Promise.all(this.#used.map((helper) => helper.execute(ALLOW_IDLING)))
  }
}
