import { type DedicatedConnection, dialects } from '@keywright/sql/internal'
import { dedicated } from './dedicated.js'
import type { DrizzleDriver } from './driver.js'

interface Settings {
  supportBigNumbers?: boolean
}

interface Mysql2Connection {
  readonly config: Settings
  readonly serverStatus?: number
  readonly stream: { ref?(): void; unref?(): void; destroy(): void }
  promise(): { query(text: string, values?: readonly unknown[]): Promise<unknown>; end(): Promise<void> }
  on(event: 'error', listener: () => void): void
  release?(): void
}

interface Mysql2Pool {
  readonly config: { readonly connectionConfig: Settings }
  getConnection(done: (error: unknown, connection: Mysql2Connection) => void): void
  listeners(event: 'connection'): ((connection: Mysql2Connection) => void)[]
  on(event: 'acquire' | 'connection', listener: (connection: Mysql2Connection) => void): void
  end(done: () => void): void
}

type Mysql2Class<T> = new (options: { config: object }) => T

const IN_TRANSACTION = 1

/** mysql2's pools and connections, with callbacks or promises. */
export function mysql2(client: object): DrizzleDriver {
  const wrapper = client as { pool?: object; connection?: object }
  const core = wrapper.pool ?? wrapper.connection ?? client
  if (!('config' in core)) return { dialect: 'mysql', beside: 'unknown' }
  return 'getConnection' in core ? ofPool(core as Mysql2Pool) : ofConnection(core as Mysql2Connection)
}

function ofPool(pool: Mysql2Pool): DrizzleDriver {
  return {
    dialect: 'mysql',
    beside: 'apart',
    keepIntegersExact() {
      if (pool.config.connectionConfig.supportBigNumbers) return
      pool.config.connectionConfig.supportBigNumbers = true
      pool.on('acquire', exactIntegers)
    },
    leasesOnOneConnection: true,
    borrow: async () => {
      const connection = await connectionOf(pool)
      return { client: connection.promise(), release: () => connection.release?.() }
    },
    openLeaseConnection: async () => {
      const connectionConfig = copy(pool.config.connectionConfig)
      const own = new (pool.constructor as Mysql2Class<Mysql2Pool>)({
        config: Object.assign(copy(pool.config), { connectionConfig, connectionLimit: 1, maxIdle: 1 }),
      })
      // The application's own set-up may choose the database.
      for (const listener of pool.listeners('connection')) own.on('connection', listener)
      const connection = await connectionOf(own)
      return open(connection, () => new Promise((resolve) => own.end(() => resolve())))
    },
  }
}

function connectionOf(pool: Mysql2Pool): Promise<Mysql2Connection> {
  return new Promise((resolve, reject) =>
    pool.getConnection((error, connection) => (error ? reject(error) : resolve(connection))),
  )
}

function ofConnection(connection: Mysql2Connection): DrizzleDriver {
  // A connection that was taken from a pool has a constructor that wants the pool.
  const type =
    'release' in connection ? Object.getPrototypeOf(connection.constructor) : connection.constructor
  return {
    dialect: 'mysql',
    beside: 'joins',
    transactionOpen: () => (isOpen(connection) ?? true) && askServer(connection),
    keepIntegersExact: () => exactIntegers(connection),
    openLeaseConnection: () => {
      const own = new (type as Mysql2Class<Mysql2Connection>)({ config: copy(connection.config) })
      return open(own, () => own.promise().end())
    },
  }
}

function isOpen({ serverStatus }: { readonly serverStatus?: number }): boolean | undefined {
  return serverStatus === undefined ? undefined : (serverStatus & IN_TRANSACTION) !== 0
}

/** Older connections keep no status, and that of a newer one may be about to change. Each answer has it. */
async function askServer(connection: Mysql2Connection): Promise<boolean> {
  const [answer] = (await connection.promise().query('do 0')) as [{ serverStatus?: number }]
  return isOpen(answer) ?? true
}

/** With this option an integer beyond 2^53 comes as a string, not rounded. Smaller ones stay numbers. */
function exactIntegers(connection: Mysql2Connection): void {
  connection.config.supportBigNumbers = true
}

function copy<T extends object>(settings: T): T {
  return Object.create(Object.getPrototypeOf(settings), Object.getOwnPropertyDescriptors(settings))
}

async function open(connection: Mysql2Connection, end: () => Promise<void>): Promise<DedicatedConnection> {
  // An idle connection that breaks must not end the process. Its next statement reports the error.
  connection.on('error', () => {})
  const client = connection.promise()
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
