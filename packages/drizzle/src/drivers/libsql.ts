import type { DrizzleDriver } from './driver.js'
import { askSqlite } from './sqlite-transaction.js'

interface LibsqlClient {
  readonly protocol?: string
  execute(text: string): Promise<{ readonly rows: readonly ArrayLike<unknown>[] }>
}

export function libsql(client: object): DrizzleDriver {
  const own = client as LibsqlClient
  const exactIntegersBy = "Create the client with intMode: 'bigint'"
  const common = { dialect: 'sqlite', batches: true, exactIntegersBy } as const
  if (own.protocol !== 'file') return { ...common, beside: 'apart', private: true }
  // A local client would stop the event loop while it waits for a transaction of the same process.
  // Older ones keep a bare `begin` open, and do not say so.
  const firstValue = async (text: string): Promise<unknown> => (await own.execute(text)).rows[0]?.[0]
  return { ...common, beside: 'blocks', transactionOpen: () => askSqlite(firstValue) }
}
