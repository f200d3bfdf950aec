import { type Connection, dialects, type Statement, setupStatements, sql } from '@keywright/sql/internal'
import Sqlite from 'better-sqlite3'
import type { Actor, Scheduler } from './scheduler.ts'

export const START_MS = Date.UTC(2030, 0, 1)
export const dialect = { ...dialects.sqlite, nowMs: sql`cast(simulated_now() as integer)` }

/** A real SQL database with a simulated clock, behind a network that delays and loses things. */
export class SimulatedDatabase {
  clockOffsetMs = 0
  faultShare = 0
  readonly #client = new Sqlite(':memory:')
  readonly #scheduler: Scheduler
  #writer: Actor | undefined

  constructor(scheduler: Scheduler, tables: string) {
    this.#scheduler = scheduler
    this.#client.function('simulated_now', () => Math.floor(START_MS + scheduler.now + this.clockOffsetMs))
    this.#client.exec([...setupStatements(dialect), tables].join(';'))
  }

  /** Each statement commits alone, once no transaction is open. */
  connect(actor: Actor): Connection {
    return portOf((statement) => this.#send(actor, statement))
  }

  /** Makes `actor` the one writer, until `end`. */
  async begin(actor: Actor) {
    while (this.#isLocked()) await this.#scheduler.sleep(100, actor)
    this.#writer = actor
    this.#client.exec('begin')
    return {
      ...portOf((statement) => this.#scheduler.sleep(1, actor).then(() => this.#apply(statement))),
      exec: (text: string) => void this.#client.exec(text),
      end: (how: 'commit' | 'rollback') => {
        this.#client.exec(how)
        this.#writer = undefined
      },
    }
  }

  close() {
    this.#client.close()
  }

  #isLocked() {
    if (this.#writer?.dead) {
      this.#client.exec('rollback')
      this.#writer = undefined
    }
    return this.#writer !== undefined
  }

  #send(actor: Actor, statement: Statement): Promise<any> {
    const { chance, between, pick } = this.#scheduler
    const fault = chance(this.faultShare) && pick(['refused', 'reply lost', 'late request', 'late reply'])
    const delay = (late: boolean) => (late ? between(1000, 30_000) : between(1, 20))
    return new Promise((resolve, reject) => {
      const arrive = () => {
        if (this.#isLocked()) return void this.#scheduler.after(100, undefined, arrive)
        let answer = () => reject(new Error('The connection was reset.'))
        try {
          const result = fault === 'refused' ? undefined : this.#apply(statement)
          if (fault !== 'refused' && fault !== 'reply lost') answer = () => resolve(result)
        } catch (error) {
          answer = () => reject(error)
        }
        this.#scheduler.after(delay(fault === 'late reply'), actor, answer)
      }
      // The database does not know that the sender has died or given up.
      this.#scheduler.after(delay(fault === 'late request'), undefined, arrive)
    })
  }

  #apply(statement: Statement) {
    const prepared = this.#client.prepare(statement.text(dialect))
    return prepared.reader ? prepared.all(...statement.params) : prepared.run(...statement.params).changes
  }
}

function portOf(send: (statement: Statement) => Promise<any>): Connection {
  return { query: send, execute: send }
}
