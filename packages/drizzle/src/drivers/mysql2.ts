import { type DedicatedConnection, dialects, type Task, wait } from '@keywright/sql/internal'
import { dedicated } from './dedicated.js'
import type { Driver } from './driver.js'

interface Settings {
  supportBigNumbers?: boolean
}

interface Connection {
  readonly config: Settings
  readonly serverStatus?: number
  readonly stream: { ref?(): void; unref?(): void; destroy(): void }
  promise(): { query(text: string, values?: readonly unknown[]): Promise<unknown>; end(): Promise<void> }
  on(event: 'error', listener: () => void): void
  destroy(): void
}

interface Pool {
  readonly config: { readonly connectionConfig: Settings }
  getConnection(done: (error: unknown, connection: Connection) => void): void
  listeners(event: 'connection'): ((connection: Connection) => void)[]
  on(event: 'acquire' | 'connection', listener: (connection: Connection) => void): void
  end(done: () => void): void
}

type Class<T> = new (options: { config: object }) => T

const IN_TRANSACTION = 1

/** mysql2's pools and connections, with callbacks or promises. */
export function mysql2(client: object): Driver {
  const wrapper = client as { pool?: object; connection?: object }
  const core = wrapper.pool ?? wrapper.connection ?? client
  if (!('config' in core)) return { dialect: 'mysql', beside: 'unknown' }
  return 'getConnection' in core ? ofPool(core as Pool) : ofConnection(core as Connection)
}

function ofPool(pool: Pool): Driver {
  return {
    dialect: 'mysql',
    beside: 'apart',
    *keepIntegersExact(): Task<void> {
      if (pool.config.connectionConfig.supportBigNumbers) return
      pool.config.connectionConfig.supportBigNumbers = true
      yield* wait(pool.on('acquire', exactIntegers))
    },
    openLeaseConnection: async () => {
      const connectionConfig = copy(pool.config.connectionConfig)
      const own = new (pool.constructor as Class<Pool>)({
        config: Object.assign(copy(pool.config), { connectionConfig, connectionLimit: 1, maxIdle: 1 }),
      })
      // The application's own set-up may choose the database.
      for (const listener of pool.listeners('connection')) own.on('connection', listener)
      const connection = await new Promise<Connection>((resolve, reject) =>
        own.getConnection((error, made) => (error ? reject(error) : resolve(made))),
      )
      return open(connection, () => new Promise((resolve) => own.end(() => resolve())))
    },
  }
}

function ofConnection(connection: Connection): Driver {
  // A connection that was taken from a pool has a constructor that wants the pool.
  const type =
    'release' in connection ? Object.getPrototypeOf(connection.constructor) : connection.constructor
  return {
    dialect: 'mysql',
    beside: 'joins',
    transactionOpen: () => ((connection.serverStatus ?? 0) & IN_TRANSACTION) !== 0,
    keepIntegersExact: () => wait(exactIntegers(connection)),
    openLeaseConnection: () => {
      const own = new (type as Class<Connection>)({ config: copy(connection.config) })
      return open(own, () => own.promise().end())
    },
  }
}

/** With this option an integer beyond 2^53 comes as a string, not rounded. Smaller ones stay numbers. */
function exactIntegers(connection: Connection): void {
  connection.config.supportBigNumbers = true
}

function copy<T extends object>(settings: T): T {
  return Object.create(Object.getPrototypeOf(settings), Object.getOwnPropertyDescriptors(settings))
}

async function open(connection: Connection, end: () => Promise<void>): Promise<DedicatedConnection> {
  // An idle connection that breaks must not end the process. Its next statement reports the error.
  connection.on('error', () => {})
  const client = connection.promise()
  try {
    await client.query('set autocommit = 1')
  } catch (error) {
    connection.destroy()
    throw error
  }
  return dedicated({
    dialect: 'mysql',
    send: (statement) => client.query(statement.text(dialects.mysql), [...statement.params]),
    hold: (held) => (held ? connection.stream.ref?.() : connection.stream.unref?.()),
    end: async (busy) => {
      if (!busy) await end().catch(() => {})
      connection.stream.destroy()
    },
  })
}
