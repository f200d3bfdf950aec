import { KeywrightError } from '@keywright/core'
import { raw, type Session, type Statement, type TextRow } from '@keywright/sql/internal'
import { delegateName } from '../declaration/schema-info.js'
import type { WatchedAdapter } from '../driver/driver.js'
import { textRow } from '../driver/lease-connections.js'
import { SPOIL } from '../driver/transaction.js'
import type { PrismaSession } from './client-types.js'
import { type OpenTransaction, sendIn } from './internals.js'

type Delegate = Readonly<Record<string, (args: object) => PromiseLike<unknown>>>

const SEND_ATTEMPTS = 20

/** Runs Prisma's operations and our own SQL on a client, or in one of its transactions. */
export class ClientSession implements Session<PrismaSession> {
  readonly tx: PrismaSession | undefined
  readonly inTransaction: boolean
  readonly #driver: WatchedAdapter
  readonly #given: PrismaSession
  #primary: PrismaSession | undefined
  readonly #joined: OpenTransaction | undefined

  /** `joined` is a transaction that a query hook finds itself in, and has no client for. */
  constructor(driver: WatchedAdapter, client: PrismaSession, joined?: OpenTransaction) {
    this.tx = isTransaction(client) ? client : undefined
    this.inTransaction = this.tx !== undefined || joined !== undefined || driver.inStrayTransaction
    this.#driver = driver
    this.#given = client
    this.#joined = joined
  }

  /** Most sessions send nothing, and each property of a Prisma client is behind several proxies. */
  get #client(): PrismaSession {
    this.#primary ??= (this.tx ? undefined : this.#given.$primary?.()) ?? this.#given
    return this.#primary
  }

  async query(statement: Statement): Promise<TextRow[]> {
    const sql = statement.text(this.#driver.dialect)
    const rows = await this.#send(() => this.#client.$queryRawUnsafe(sql, ...statement.params))
    this.#assertCommitted()
    return rows.map((row) => textRow(Object.entries(row)))
  }

  async execute(statement: Statement): Promise<number> {
    const sql = statement.text(this.#driver.dialect)
    const count = await this.#send(() => this.#client.$executeRawUnsafe(sql, ...statement.params))
    this.#assertCommitted()
    return count
  }

  spoil(): Promise<number> {
    return this.execute(raw(SPOIL))
  }

  async operate<T>(model: string, operation: string, args: object): Promise<T> {
    const delegate = this.#client[delegateName(model)] as Delegate
    return this.#send(() => (delegate[operation] as Delegate[string])(args)) as Promise<T>
  }

  /** Runs `work` in this session's transaction, or else in a new one. */
  atomically<T>(work: (session: ClientSession) => Promise<T>): Promise<T> {
    if (this.inTransaction) return work(this)
    // Prisma's own limits, a few seconds, are meant for the application's short transactions.
    const limits = { maxWait: 60_000, timeout: 600_000 }
    return this.#client.$transaction((tx) => work(new ClientSession(this.#driver, tx)), limits)
  }

  /** Outside a transaction, a lease counts as committed, and callers share what a statement returns. */
  #assertCommitted(): void {
    if (this.inTransaction || !this.#driver.inStrayTransaction) return
    throw new KeywrightError(
      'UNSUPPORTED',
      "A transaction that Prisma did not begin, as by a raw BEGIN, took in one of Keywright's statements. Use prisma.$transaction instead.",
    )
  }

  /**
   * Prisma sends the calls that a transaction starts together as one batch. After one of them fails, it leaves the
   * rest unsent and resolves them to `undefined`, which none of ours gives otherwise. So those are sent again.
   */
  async #send<T>(call: () => PromiseLike<T>): Promise<T> {
    for (let attempt = 0; attempt < SEND_ATTEMPTS; attempt++) {
      const result = await (this.#joined ? sendIn(this.#joined, call()) : call())
      if (result !== undefined) return result
    }
    throw new KeywrightError(
      'RETRY_TRANSACTION',
      "Prisma did not send one of Keywright's statements, as other calls that were started with it keep failing. Await those first, and run the transaction again.",
    )
  }
}

export function isTransaction(client: PrismaSession): boolean {
  return client.$connect === undefined
}
