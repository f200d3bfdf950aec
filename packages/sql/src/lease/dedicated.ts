import { KeywrightError } from '@keywright/core'
import type { Connection, DedicatedConnection } from '../connection.js'
import { Lock } from '../lock.js'
import type { Statement } from '../statement.js'
import { Timeout, whenAlive, within } from './timers.js'

export const TIMEOUT_MS = 10_000
const IDLE_MS = 200

/** A handle's own connection: one job at a time, opened on demand and closed when idle or in doubt. */
export class Dedicated {
  readonly #open: () => Promise<DedicatedConnection>
  readonly #prepare: Statement | undefined
  readonly #lock: Lock = new Lock()
  #connection: DedicatedConnection | undefined
  #idle: NodeJS.Timeout | undefined
  #lastTimeout: Timeout | undefined

  /** `prepare` runs first on each new connection. */
  constructor(open: () => Promise<DedicatedConnection>, prepare?: Statement) {
    this.#open = open
    this.#prepare = prepare
  }

  run<T>(job: (connection: Connection) => Promise<T>): Promise<T> {
    const timeoutBefore = this.#lastTimeout
    return this.#lock.during(async () => {
      // Jobs that queued behind a silent database fail with it, and do not each wait in turn.
      if (this.#lastTimeout !== timeoutBefore) throw this.#lastTimeout
      clearTimeout(this.#idle)
      try {
        const connection = this.#connection ?? (await this.#connect())
        return await job({
          query: (statement) => within(TIMEOUT_MS, connection.query(statement)),
          execute: (statement) => within(TIMEOUT_MS, connection.execute(statement)),
        })
      } catch (error) {
        if (error instanceof Timeout) this.#lastTimeout = error
        if (!(error instanceof KeywrightError)) void this.#disconnect()
        throw error
      } finally {
        if (this.#connection) this.#idle = whenAlive(IDLE_MS, () => void this.#disconnect())
      }
    })
  }

  /** Closes the connection after the jobs that are queued. */
  close(): Promise<void> {
    return this.#lock.during(() => within(TIMEOUT_MS, this.#disconnect()).catch(() => {}))
  }

  async #connect(): Promise<DedicatedConnection> {
    const opening = this.#open()
    try {
      this.#connection = await within(TIMEOUT_MS, opening)
    } catch (error) {
      opening.then((late) => late.close()).catch(() => {})
      throw error
    }
    const connection = this.#connection
    if (this.#prepare) await within(TIMEOUT_MS, connection.execute(this.#prepare))
    return connection
  }

  async #disconnect(): Promise<void> {
    const connection = this.#connection
    this.#connection = undefined
    clearTimeout(this.#idle)
    try {
      await connection?.close()
    } catch {
      // It is broken already, and the job that broke it has reported that.
    }
  }
}
