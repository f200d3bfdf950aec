import { type DedicatedConnection, dialects } from '@keywright/sql/internal'
import { dedicated } from './dedicated.js'
import type { Borrowed, DrizzleDriver } from './driver.js'
import { askServer } from './postgres-transaction.js'

interface NodePgClient {
  readonly connectionParameters: { readonly password?: unknown }
  connect(): Promise<unknown>
  query(text: string, values?: readonly unknown[]): Promise<{ readonly rows: unknown[] }>
  end(): Promise<void>
  on(event: 'error', listener: () => void): void
  off(event: 'error', listener: () => void): void
  ref?(): void
  unref?(): void
  getTransactionStatus?(): string | null
}

type ClientClass = new (settings: object) => NodePgClient

interface NodePgPool {
  readonly Client: ClientClass
  readonly options: { onConnect?(client: NodePgClient): unknown }
  connect(): Promise<NodePgClient & { release(): void }>
  emit(event: 'connect', client: NodePgClient): void
}

const exactIntegersBy = 'Remove the type parser that turns bigint (OID 20) into a number'

/** node-postgres, and the drivers that copy its interface. */
export function nodePostgres(client: object): DrizzleDriver {
  if ('Client' in client && 'options' in client) {
    const pool = client as NodePgPool
    // The application's own set-up may choose the schema or the role.
    const setUp = async (own: NodePgClient): Promise<void> => {
      await pool.options.onConnect?.(own)
      pool.emit('connect', own)
    }
    const openLeaseConnection = (): Promise<DedicatedConnection> => open(new pool.Client(pool.options), setUp)
    return {
      dialect: 'postgres',
      beside: 'apart',
      exactIntegersBy,
      openLeaseConnection,
      borrow: () => borrow(pool),
    }
  }
  if (!('connectionParameters' in client)) return { dialect: 'postgres', beside: 'unknown' }
  const single = client as NodePgClient
  const settings = single.connectionParameters
  return {
    dialect: 'postgres',
    beside: 'joins',
    exactIntegersBy,
    // Older clients have no status, and that of a newer one may be about to change.
    transactionOpen: () =>
      single.getTransactionStatus?.() !== 'I' && askServer(async (text) => (await single.query(text)).rows),
    // The password is not enumerable.
    openLeaseConnection: () =>
      open(new (single.constructor as ClientClass)({ ...settings, password: settings.password })),
  }
}

async function borrow(pool: NodePgPool): Promise<Borrowed> {
  const client = await pool.connect()
  // The pool does not listen to a client that it has lent, so a break would end the process.
  const ignore = (): void => {}
  client.on('error', ignore)
  const release = (): void => {
    client.off('error', ignore)
    client.release()
  }
  return { client, release }
}

async function open(
  client: NodePgClient,
  setUp?: (client: NodePgClient) => Promise<void>,
): Promise<DedicatedConnection> {
  // An idle connection that breaks must not end the process. Its next statement reports the error.
  client.on('error', () => {})
  try {
    await client.connect()
    await setUp?.(client)
  } catch (error) {
    client.end().catch(() => {})
    throw error
  }
  return dedicated({
    dialect: 'postgres',
    send: (statement) => client.query(statement.text(dialects.postgres), [...statement.params]),
    hold: (held) => (held ? client.ref?.() : client.unref?.()),
    end: () => client.end(),
  })
}
