import { KeywrightError } from '@keywright/core'
import { isBytes } from '@keywright/core/internal'
import type { DedicatedConnection, Dialect, Statement, TextRow } from '@keywright/sql/internal'
import {
  type AdapterFactory,
  type DriverAdapter,
  type DriverTransaction,
  plainQuery,
  type SqlQuery,
} from './adapter-types.js'

const TEXT: object = { scalarType: 'string', arity: 'scalar' }

type LeaseAdapter = Pick<DriverAdapter, 'queryRaw' | 'executeRaw' | 'dispose'>

/** Connections outside the Prisma client's pool, which stalls when transactions hold all of it. */
export class LeaseConnections {
  readonly #dialect: Dialect
  readonly #factory: AdapterFactory
  readonly #given: AdapterFactory | undefined
  readonly #closers: Set<() => Promise<void>> = new Set()

  constructor(dialect: Dialect, factory: AdapterFactory, given: AdapterFactory | undefined) {
    this.#dialect = dialect
    this.#factory = factory
    this.#given = given
  }

  /** `main` is the Prisma client's own connection. */
  async open(main: DriverAdapter | undefined): Promise<DedicatedConnection> {
    let opened: Promise<LeaseAdapter> | undefined
    const close = async (): Promise<void> => {
      const closing = opened
      opened = undefined
      this.#closers.delete(close)
      await (await closing)?.dispose()
    }
    // It connects again after `disconnect`, as the Prisma client does.
    const connection = (): Promise<LeaseAdapter> => {
      this.#closers.add(close)
      opened ??= this.#connect(main).catch((error) => {
        opened = undefined
        throw error
      })
      return opened
    }
    const queryOf = (statement: Statement): SqlQuery => ({
      sql: statement.text(this.#dialect),
      args: [...statement.params],
      argTypes: statement.params.map(() => TEXT),
    })
    await connection()
    return {
      query: async (statement) => {
        const { columnNames, rows } = await (await connection()).queryRaw(queryOf(statement))
        return rows.map((row) => textRow(columnNames.map((name, at) => [name, row[at]])))
      },
      execute: async (statement) => (await connection()).executeRaw(queryOf(statement)),
      close,
    }
  }

  /** Ends with the Prisma client's pool, so that `$disconnect` alone lets the process exit. */
  async disconnect(): Promise<void> {
    await Promise.allSettled([...this.#closers].map((close) => close()))
  }

  async #connect(main: DriverAdapter | undefined): Promise<LeaseAdapter> {
    const pool = main?.underlyingDriver?.()
    const factory = this.#given ?? ownPgPool(this.#factory, pool) ?? this.#factory
    const connection = (await factory.connect().catch((cause) => {
      throw /disposeExternalPool/.test(String(cause)) ? sharedPool(cause) : cause
    })) as DriverAdapter
    // Not disposed of: that could end the application's pool.
    if (pool !== undefined && connection.underlyingDriver?.() === pool) throw sharedPool()
    return connection.provider === 'mysql' ? pinned(connection) : connection
  }
}

/**
 * One connection of an adapter's pool, on which each statement commits whatever the server's `autocommit`.
 * An adapter hands out a connection only for a transaction, so one is begun and ended at once.
 */
async function pinned(adapter: DriverAdapter): Promise<LeaseAdapter> {
  let held: DriverTransaction | undefined
  // Not one after the other: a connection that no longer answers must not keep its pool open.
  const dispose = async (): Promise<void> =>
    void (await Promise.allSettled([held?.rollback(), adapter.dispose()]))
  try {
    held = await adapter.startTransaction()
    await held.executeRaw(plainQuery('COMMIT'))
    // The engine sets this too, but does not know when `$disconnect` has made us connect again.
    await held.executeRaw(plainQuery('SET autocommit = 1'))
    return { queryRaw: held.queryRaw.bind(held), executeRaw: held.executeRaw.bind(held), dispose }
  } catch (error) {
    await dispose()
    throw error
  }
}

/** An adapter with the pool's settings and one connection, which does not keep the process alive. */
function ownPgPool(factory: AdapterFactory, pool: unknown): AdapterFactory | undefined {
  const options = (pool as { options?: { password?: unknown } } | undefined)?.options
  if (!options || !['@prisma/adapter-pg', '@prisma/adapter-neon'].includes(factory.adapterName))
    return undefined
  if (factory.constructor === Object) return undefined
  const Factory = factory.constructor as new (config: object) => AdapterFactory
  // The pool hides the password from spreading.
  return new Factory({ ...options, password: options.password, min: 0, max: 1, allowExitOnIdle: true })
}

function sharedPool(cause?: unknown): KeywrightError {
  return new KeywrightError(
    'NOT_CONNECTED',
    "Leases need a connection outside the application's pool, and this adapter has only that pool. Give keywright() the option leaseConnection: a second adapter, made from connection settings.",
    { cause },
  )
}

/** A row as text. MySQL sends text of a binary collation as bytes. */
export function textRow(entries: readonly (readonly [string, unknown])[]): TextRow {
  const row: Record<string, string | null> = {}
  for (const [name, value] of entries) {
    if (isBytes(value)) row[name] = new TextDecoder('utf-8', { ignoreBOM: true }).decode(value)
    else row[name] = value === null || value === undefined ? null : String(value)
  }
  return row
}
