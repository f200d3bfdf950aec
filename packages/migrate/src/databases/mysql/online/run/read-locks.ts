import type { TableName } from '@keywright/sql/internal'
import { standard } from '../../syntax.js'
import type { HelperSession } from './session.js'

interface ReadLock {
  readonly helper: HelperSession
  /** Whether it was granted in the end. */
  readonly asked: Promise<boolean>
  isGranted: boolean
}

/** A read lock on each of some tables. Each has a session of its own, so that none waits while it holds a table. */
export class ReadLocks {
  readonly #locks = new Map<string, ReadLock>()
  readonly #watcher: HelperSession

  constructor(watcher: HelperSession) {
    this.#watcher = watcher
  }

  /** In the order in which they were asked for. */
  get names(): string[] {
    return [...this.#locks.keys()]
  }

  get areGranted(): boolean {
    return [...this.#locks.values()].every(({ isGranted }) => isGranted)
  }

  ask(name: string, table: TableName, helper: HelperSession): void {
    const grant = (): boolean => {
      lock.isGranted = true
      return true
    }
    const asked = helper.execute(`lock tables ${standard.table(table)} read`).then(grant, () => false)
    const lock: ReadLock = { helper, asked, isGranted: false }
    this.#locks.set(name, lock)
  }

  /** Returns whether there was such a lock. */
  async release(name: string): Promise<boolean> {
    const lock = this.#locks.get(name)
    if (!lock) return false
    this.#locks.delete(name)
    if (!lock.isGranted) await this.#watcher.execute(`kill query ${lock.helper.id}`)
    if (await lock.asked) await lock.helper.execute('unlock tables')
    return true
  }

  async releaseAll(): Promise<void> {
    await Promise.all(this.names.map((name) => this.release(name)))
  }
}
