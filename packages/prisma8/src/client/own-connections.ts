/** Connections beside the client's pool, to the same database and with the same settings. */
import { KeywrightError } from '@keywright/core'
import {
  Dedicated,
  type DedicatedConnection,
  dialects,
  type Session,
  type Statement,
} from '@keywright/sql/internal'
import type { Client, Pool, QueryResult } from 'pg'

type Password = string | (() => string | Promise<string>)

/** The options by which Prisma's `postgres()` and `db.connect()` name a database. */
export interface Binding {
  readonly url?: string | undefined
  readonly password?: Password | undefined
  readonly pg?: object | undefined
  readonly binding?: Binding & { readonly pool?: object; readonly client?: object }
}

/** A pool has these members, although its type leaves them out. */
type PoolWithClass = Pool & {
  readonly Client: typeof Client
  readonly options: { onConnect?(client: Client): unknown }
}

export type Connector = () => Promise<DedicatedConnection>

/** `undefined` if the options name no database. Throws `UNSUPPORTED` for a single connection. */
export function connectorOf(options: Binding): Connector | undefined {
  const { url, password } = options.binding ?? options
  if (url !== undefined) {
    return async () => {
      const { default: pg } = await import('pg')
      const client = new pg.Client({ connectionString: url.trim() })
      // Among the options, the URL's empty password would replace this one.
      return connect(password === undefined ? client : Object.assign(client, { password }))
    }
  }
  const given = options.pg ?? options.binding?.pool ?? options.binding?.client
  if (given === undefined) return undefined
  if (!('Client' in given && 'options' in given)) {
    throw new KeywrightError(
      'UNSUPPORTED',
      "On a single pg.Client, Keywright's statements would join whichever transaction is open. Give Prisma a url or a pg.Pool.",
    )
  }
  const pool = given as PoolWithClass
  return () =>
    connect(new pool.Client(pool.options), async (client) => {
      // The application's own set-up may choose the schema or the role.
      await pool.options.onConnect?.(client)
      pool.emit('connect', client)
    })
}

async function connect(
  client: Client,
  setUp?: (client: Client) => Promise<void>,
): Promise<DedicatedConnection> {
  const send = (statement: Statement): Promise<QueryResult> =>
    client.query(statement.text(dialects.postgres), [...statement.params])
  // An idle connection that breaks must not end the process. Its next statement reports the error.
  client.on('error', () => {})
  await client.connect()
  await setUp?.(client).catch(async (error) => {
    await client.end()
    throw error
  })
  return {
    query: async (statement) => (await send(statement)).rows,
    execute: async (statement) => (await send(statement)).rowCount ?? 0,
    close: () => client.end(),
  }
}

/** A session for reads that cannot use the pool. Its connection opens on demand, and closes when it is idle. */
export function sessionApart(open: Connector): Session {
  const dedicated = new Dedicated(open)
  return {
    tx: undefined,
    inTransaction: false,
    query: (statement) => dedicated.run(async (connection) => connection.query(statement)),
    execute: (statement) => dedicated.run(async (connection) => connection.execute(statement)),
  }
}
