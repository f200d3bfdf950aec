import { KeywrightError } from '@keywright/core'
import type { Awaitable, DedicatedConnection, Dialect, Failure, Host, Session } from '@keywright/sql/internal'
import type { WatchedAdapter } from '../driver/driver.js'
import type { PrismaSession } from './client-types.js'
import type { BoundModel, Models } from './models.js'
import { ClientSession, isTransaction } from './session.js'

const FAILURES: ReadonlyMap<unknown, Failure> = new Map<unknown, Failure>([
  ['P2002', 'duplicate'],
  ['P2021', 'missing-table'],
  ['P2034', 'retry'],
])

/** One Prisma client as the engine sees it. */
export class PrismaHost implements Host<PrismaSession> {
  readonly synchronous: boolean = false
  readonly dialect: Dialect
  readonly entities: readonly BoundModel[]
  readonly openLeaseConnection: (() => Promise<DedicatedConnection>) | undefined
  /** The client that was extended, until the final one is bound. */
  client: PrismaSession
  readonly #driver: WatchedAdapter
  readonly #models: Models

  constructor(driver: WatchedAdapter, models: Models, client: PrismaSession) {
    this.dialect = driver.dialect
    this.entities = models.managed
    this.openLeaseConnection = driver.openLeaseConnection
    this.client = client
    this.#driver = driver
    this.#models = models
  }

  get schema(): string | undefined {
    return this.#driver.schema
  }

  entity(reference: unknown): BoundModel {
    return this.#models.get(reference)
  }

  session(tx: PrismaSession | undefined): ClientSession {
    if (tx === undefined) return new ClientSession(this.#driver, this.client)
    const installation = tx?.$keywright?.()
    if (installation?.driver === this.#driver && !installation.refusal && isTransaction(tx))
      return new ClientSession(this.#driver, tx)
    throw new KeywrightError(
      'INVALID_OPTION',
      'tx must be what prisma.$transaction(async (tx) => ...) passes, on a client that has keys.extension.',
    )
  }

  transaction<T>(work: (session: Session<PrismaSession>) => Awaitable<T>): Promise<T> {
    return this.session(undefined).atomically(async (session) => work(session))
  }

  failureOf(error: unknown): Failure | undefined {
    return FAILURES.get((error as { code?: unknown } | undefined)?.code)
  }
}
