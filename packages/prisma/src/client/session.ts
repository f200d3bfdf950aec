import type { Dialect, Session, Statement, TextRow } from '@keywright/sql/internal'
import { delegateName } from '../declaration/schema-info.js'
import { textRow } from '../driver/lease-connections.js'
import type { Client } from './client-types.js'
import { type OpenTransaction, sendIn } from './internals.js'

type Delegate = Readonly<Record<string, (args: object) => PromiseLike<unknown>>>

/** Runs Prisma's operations and our own SQL on a client, or in one of its transactions. */
export class ClientSession implements Session<Client> {
  readonly tx: Client | undefined
  readonly inTransaction: boolean
  readonly #dialect: Dialect
  readonly #client: Client
  readonly #joined: OpenTransaction | undefined

  /** `joined` is a transaction that a query hook finds itself in, and has no client for. */
  constructor(dialect: Dialect, client: Client, joined?: OpenTransaction) {
    this.tx = isTransaction(client) ? client : undefined
    this.inTransaction = this.tx !== undefined || joined !== undefined
    this.#dialect = dialect
    this.#client = (this.tx ? undefined : client.$primary?.()) ?? client
    this.#joined = joined
  }

  async query(statement: Statement): Promise<TextRow[]> {
    const sql = statement.text(this.#dialect)
    const rows = await this.#send(this.#client.$queryRawUnsafe(sql, ...statement.params))
    return rows.map((row) => textRow(Object.entries(row)))
  }

  async execute(statement: Statement): Promise<number> {
    return this.#send(this.#client.$executeRawUnsafe(statement.text(this.#dialect), ...statement.params))
  }

  async operate<T>(model: string, operation: string, args: object): Promise<T> {
    const delegate = this.#client[delegateName(model)] as Delegate
    return this.#send((delegate[operation] as Delegate[string])(args)) as PromiseLike<T>
  }

  /** Runs `work` in this session's transaction, or else in a new one. */
  atomically<T>(work: (session: ClientSession) => Promise<T>): Promise<T> {
    if (this.inTransaction) return work(this)
    // Prisma's own limits, a few seconds, are meant for the application's short transactions.
    const limits = { maxWait: 60_000, timeout: 600_000 }
    return this.#client.$transaction((tx) => work(new ClientSession(this.#dialect, tx)), limits)
  }

  #send<T>(query: PromiseLike<T>): PromiseLike<T> {
    return this.#joined ? sendIn(this.#joined, query) : query
  }
}

export function isTransaction(client: Client): boolean {
  return client.$connect === undefined
}
