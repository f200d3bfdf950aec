import { wrapOnce } from '../hooks/changed.js'
import type { DrizzleDriver } from './driver.js'

const OPEN: unique symbol = Symbol.for('keywright.drizzle.openTransactions')

type Transact = (this: unknown, ...given: unknown[]) => unknown

interface ObjectStorage {
  readonly sql: { exec(text: string): { one(): Record<string, unknown> } }
  transactionSync<T>(work: () => T): T
  [OPEN]?: { count: number }
}

/** The storage of a Durable Object, whose SQL can neither begin a transaction nor set a savepoint. */
export function durableObject(client: object): DrizzleDriver {
  const storage = client as ObjectStorage
  const open = countTransactions(storage)
  return {
    dialect: 'sqlite',
    beside: 'joins',
    private: true,
    parametersPerStatement: 100,
    roundsIntegers: true,
    transactionOpen: () => open.count > 0,
    nest: (work) => storage.transactionSync(work),
    lastCount: () => Number(storage.sql.exec('select changes() as count').one().count),
  }
}

/** The storage does not tell whether a transaction is open, so from now on both its kinds are counted. */
function countTransactions(storage: ObjectStorage): { count: number } {
  const open = storage[OPEN] ?? { count: 0 }
  Object.defineProperty(storage, OPEN, { value: open })
  const end = (): void => void open.count--
  wrapOnce<Transact>(
    storage,
    'transactionSync',
    (transact) =>
      function (...given): unknown {
        open.count++
        try {
          return transact.apply(this, given)
        } finally {
          end()
        }
      },
  )
  wrapOnce<Transact>(
    storage,
    'transaction',
    (transact) =>
      async function (...given): Promise<unknown> {
        open.count++
        try {
          return await transact.apply(this, given)
        } finally {
          end()
        }
      },
  )
  return open
}
