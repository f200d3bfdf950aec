import { type DedicatedConnection, type DialectName, dialects } from '@keywright/sql/internal'
import { dedicated } from './dedicated.js'
import type { DrizzleDriver } from './driver.js'
import { askServer } from './postgres-transaction.js'
import { askSqlite } from './sqlite-transaction.js'

interface BunSqlOptions {
  readonly adapter: DialectName | 'mariadb'
  readonly max?: number
  /** The connection's parameters: names and values in turn, each followed by a zero byte. */
  readonly query?: string
}

interface BunSqlClient {
  readonly options: BunSqlOptions
  unsafe(text: string, values?: readonly unknown[]): PromiseLike<Record<string, unknown>[]>
  close(options: { timeout: number }): Promise<void>
}

/** Bun's own client, for any of its three databases. */
export function bunSql(client: object, dialect: DialectName): DrizzleDriver | undefined {
  const own = client as BunSqlClient
  // A transaction or a reserved connection may be inside a transaction. A mock reaches no database.
  if ('savepoint' in client || 'release' in client || !('begin' in client)) return undefined
  if (dialect === 'sqlite') {
    return {
      dialect,
      beside: 'joins',
      transactionOpen: () => askSqlite(async (text) => (await own.unsafe(text))[0]?.synchronous),
    }
  }
  const pool: DrizzleDriver = {
    dialect,
    beside: 'apart',
    openLeaseConnection: () => open(own.options, dialect),
  }
  if (own.options.max !== 1) return pool
  // With one connection the client allows a bare `begin`.
  const ask = { postgres: () => askServer((text) => own.unsafe(text)), mysql: () => keepsSavepoint(own) }
  return { ...pool, transactionOpen: ask[dialect] }
}

const NO_SUCH_SAVEPOINT = 1305

/** Outside a transaction MySQL forgets a savepoint at once. */
async function keepsSavepoint(client: BunSqlClient): Promise<boolean> {
  try {
    await client.unsafe('savepoint keywright_probe; release savepoint keywright_probe')
    return true
  } catch (error) {
    if ((error as { errno?: unknown }).errno === NO_SUCH_SAVEPOINT) return false
    throw error
  }
}

async function open(options: BunSqlOptions, dialect: 'postgres' | 'mysql'): Promise<DedicatedConnection> {
  const { SQL } = Reflect.get(globalThis, 'Bun') as { SQL: new (options: object) => BunSqlClient }
  // The client does not read back its own `query`, which may choose the schema or the role.
  const parameters = Array.from(options.query?.matchAll(/([^\0]*)\0([^\0]*)\0/g) ?? [])
  const connection = Object.fromEntries(parameters.map(([, name, value]) => [name, value]))
  const client = new SQL({ ...options, connection, max: 1 })
  return dedicated({
    dialect,
    send: (statement) => client.unsafe(statement.text(dialects[dialect]), [...statement.params]),
    // Bun lets the process exit past an idle connection.
    hold: () => {},
    end: (busy) => client.close({ timeout: busy ? 0 : 5 }),
  })
}
