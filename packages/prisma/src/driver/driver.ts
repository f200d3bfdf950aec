import { KeywrightError } from '@keywright/core'
import {
  belowFloorMessage,
  type DedicatedConnection,
  type Dialect,
  type DialectName,
  dialects,
  Lock,
  ORM_FLOORS,
} from '@keywright/sql/internal'
import type { ModelInfo } from '../declaration/schema-info.js'
import type { AdapterFactory, DriverAdapter, SqlQuery } from './adapter-types.js'
import { Guard } from './guard.js'
import { LeaseConnections } from './lease-connections.js'
import { Marks } from './marks.js'
import { codeOf } from './sql-text.js'
import { StrayTransactions } from './stray-transactions.js'
import { guardTransaction } from './transaction.js'

/** The user's driver adapter, wrapped so that Keywright sees each statement and its count. */
export class WatchedAdapter {
  readonly dialect: Dialect
  readonly marks: Marks = new Marks()
  /** What the Prisma client must be given. */
  readonly adapter: AdapterFactory
  /** Absent where the database has a single writer. */
  readonly openLeaseConnection: (() => Promise<DedicatedConnection>) | undefined
  /** The connection that the Prisma client made last. */
  latest: DriverAdapter | undefined
  #strays: StrayTransactions | undefined

  constructor(factory: AdapterFactory, models: readonly ModelInfo[], leaseFactory?: AdapterFactory) {
    this.dialect = dialectOf(factory, 'The first argument of keywright()')
    if (leaseFactory !== undefined && dialectOf(leaseFactory, 'leaseConnection') !== this.dialect) {
      throw new KeywrightError('INVALID_OPTION', 'leaseConnection must be an adapter for the same database.')
    }
    const leases = new LeaseConnections(this.dialect, factory, leaseFactory)
    const singleWriter = this.dialect.name === 'sqlite' || /pglite/i.test(factory.adapterName)
    this.openLeaseConnection = singleWriter ? undefined : () => leases.open(this.latest)
    this.adapter = {
      provider: factory.provider,
      adapterName: factory.adapterName,
      connect: async (): Promise<DriverAdapter> => {
        this.latest = (await factory.connect()) as DriverAdapter
        return this.#guarded(this.latest, new Guard(this.dialect, this.marks, models), leases)
      },
    }
  }

  /** The schema that Prisma puts before table names, which the connection need not search. */
  get schema(): string | undefined {
    return this.dialect.name === 'postgres' ? this.latest && schemaOf(this.latest) : undefined
  }

  /** Whether a statement outside Prisma's transactions would join one that was begun in another way. */
  get inStrayTransaction(): boolean {
    return this.#strays?.open === true
  }

  #guarded(inner: DriverAdapter, guard: Guard, leases: LeaseConnections): DriverAdapter {
    // On better-sqlite3 a statement joins whichever transaction is open, and shares its rollback.
    const lock = this.dialect.name === 'sqlite' ? new Lock() : undefined
    const alone = <T>(work: () => Promise<T>): Promise<T> => (lock ? lock.during(work) : work())
    const strays = new StrayTransactions(inner)
    this.#strays = strays
    const send = <T>({ sql }: SqlQuery, work: () => Promise<T>): Promise<T> =>
      alone(() => strays.during(codeOf(sql), work))
    return {
      provider: inner.provider,
      adapterName: inner.adapterName,
      queryRaw: (query) => send(query, () => guard.query(inner, query)),
      executeRaw: (query) => send(query, () => guard.execute(inner, query)),
      executeScript: (script) => alone(() => inner.executeScript(script)),
      startTransaction: async (isolationLevel) => {
        const unlock = await lock?.take()
        const endOwn = strays.beginOwn()
        const end = (): void => {
          endOwn()
          unlock?.()
        }
        try {
          return guardTransaction(await inner.startTransaction(isolationLevel), guard, this.marks, end)
        } catch (error) {
          end()
          throw error
        }
      },
      dispose: () => leases.disconnect().finally(() => inner.dispose()),
      ...(inner.getConnectionInfo && {
        getConnectionInfo: () => ({ ...inner.getConnectionInfo?.(), schemaName: schemaOf(inner) }),
      }),
      ...(inner.underlyingDriver && { underlyingDriver: inner.underlyingDriver.bind(inner) }),
    }
  }
}

/** A schema that is null or empty, as from a variable that is not set, is none. */
function schemaOf(adapter: DriverAdapter): string | undefined {
  return adapter.getConnectionInfo?.().schemaName || undefined
}

function dialectOf(factory: AdapterFactory | undefined, what: string): Dialect {
  // Before Prisma 6.6 an adapter was itself the connection.
  if (typeof factory === 'object' && factory && 'queryRaw' in factory && !('connect' in factory)) {
    throw new KeywrightError('UNSUPPORTED', belowFloorMessage(ORM_FLOORS.prisma))
  }
  if (typeof factory?.connect !== 'function' || typeof factory.adapterName !== 'string') {
    throw new KeywrightError(
      'INVALID_OPTION',
      `${what} must be a Prisma driver adapter, such as new PrismaPg({ connectionString }).`,
    )
  }
  assertHasTransactions(factory)
  if (Object.hasOwn(dialects, factory.provider)) return dialects[factory.provider as DialectName]
  throw new KeywrightError(
    'UNSUPPORTED',
    `Keywright needs PostgreSQL, MySQL, MariaDB or SQLite, and cannot use ${factory.adapterName}.`,
  )
}

function assertHasTransactions(factory: AdapterFactory): void {
  const refuse = (what: string, remedy: string): never => {
    throw new KeywrightError(
      'UNSUPPORTED',
      `Prisma has no transactions ${what}, and Keywright needs them. ${remedy}`,
    )
  }
  // D1 runs a transaction's statements one by one, so nothing could undo a loser's nested writes.
  if (factory.adapterName === '@prisma/adapter-d1') refuse('on D1', 'Use Drizzle there, or another database.')
  // Both of Neon's adapters have this name. Over HTTP Prisma cannot even run the statement of `kw.update`.
  if (factory.adapterName === '@prisma/adapter-neon' && 'connectionString' in factory) {
    refuse("over Neon's HTTP driver", 'Use new PrismaNeon({ connectionString }), from the same package.')
  }
}
