import type { DrizzleDriver } from './driver.js'

interface PgliteClient {
  isInTransaction?(): boolean
  exec(text: string): Promise<unknown>
}

const NO_TRANSACTION = '25P01'

export function pglite(client: object): DrizzleDriver {
  const own = client as PgliteClient
  return {
    dialect: 'postgres',
    beside: 'blocks',
    private: true,
    parametersPerStatement: 32_000,
    transactionOpen: () => own.isInTransaction?.() !== false && takesSavepoint(own),
  }
}

/** For a worker, which cannot tell. It also waits behind a transaction of the client's own, which is no harm. */
async function takesSavepoint(client: PgliteClient): Promise<boolean> {
  try {
    await client.exec('savepoint keywright_probe; release savepoint keywright_probe')
    return true
  } catch (error) {
    const { code } = error as { code?: unknown }
    // A worker passes on only the message of an error.
    if (code === NO_TRANSACTION || code === undefined) return false
    throw error
  }
}
