import { KeywrightError } from '@keywright/core'
import type { Connection, Session } from '../connection.js'
import { serverMessageOf } from '../failure.js'
import type { Host } from '../host.js'
import { classify } from '../retry.js'
import { type Statement, sql } from '../statement.js'
import { type Task, wait } from '../task.js'
import { assertKnownFormat, formatTable } from './format.js'
import { type OwnTable, ownName } from './own-table.js'
import { ownTables, privilegesNeeded } from './setup.js'

/** One handle's way to Keywright's own tables. */
export class TableAccess<Tx = unknown> {
  readonly #host: Host<Tx>
  #formatChecked = false

  constructor(host: Host<Tx>) {
    this.#host = host
  }

  name(table: OwnTable): Statement {
    return ownName(this.#host, table)
  }

  /**
   * Runs `work` on tables of a known format. Throws `FORMAT_TOO_NEW`, or `NOT_SET_UP` with a message that
   * starts with `need`, such as `"User" leases its keys`.
   */
  *use<T>(connection: Connection, need: string, work: () => Task<T>, first?: Statement): Task<T> {
    try {
      if (first) yield* wait(connection.execute(first))
      if (!this.#formatChecked) yield* this.checkFormat(connection)
      return yield* work()
    } catch (cause) {
      throw this.#explain(need, cause) ?? cause
    }
  }

  /** `use` for work that may write. */
  useToWrite<T>(session: Session<Tx>, need: string, work: () => Task<T>): Task<T> {
    const becomeWriter = session.inTransaction ? this.#host.dialect.becomeWriter : undefined
    return this.use(session, need, work, becomeWriter?.(this.name(formatTable)))
  }

  #explain(need: string, cause: unknown): KeywrightError | undefined {
    const failure = cause instanceof KeywrightError ? undefined : classify(this.#host, cause)
    if (failure === 'missing-table') {
      return new KeywrightError(
        'NOT_SET_UP',
        `${need}, but Keywright's tables are missing. Run "keywright generate setup" and migrate. If they exist, this role may not use their schema, or does not search it.`,
        { cause },
      )
    }
    const said = serverMessageOf(cause)
    const table = failure === 'denied' && ownTables.find(({ name }) => said.includes(name))
    if (!table) return undefined
    return new KeywrightError(
      'NOT_SET_UP',
      `${need}, but this database role lacks a grant: ${said}. It needs ${privilegesNeeded(table) ?? 'select'} on ${table.name}. As the table's owner, run "keywright apply setup --grant <role>", and see that no row security hides its rows.`,
      { cause },
    )
  }

  private *checkFormat(connection: Connection): Task<void> {
    const newest = this.#host.dialect.asText(sql`max(version)`)
    const [row] = yield* wait(
      connection.query(sql`select ${newest} as version from ${this.name(formatTable)}`),
    )
    assertKnownFormat(Number(row?.version ?? 1))
    this.#formatChecked = true
  }
}
