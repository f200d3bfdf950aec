import type { DrizzleDriver } from './driver.js'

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
  return { ...common, beside: 'blocks', transactionOpen: () => transactionOpen(own) }
}

/** Older clients keep a bare `begin` open, and do not say so. Inside a transaction SQLite refuses this setting. */
async function transactionOpen(client: LibsqlClient): Promise<boolean> {
  const { rows } = await client.execute('pragma synchronous')
  try {
    await client.execute(`pragma synchronous = ${Number(rows[0]?.[0])}`)
    return false
  } catch (error) {
    if ((error as { code?: unknown }).code === 'SQLITE_ERROR') return true
    throw error
  }
}
