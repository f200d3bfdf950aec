import type { DedicatedConnection } from '@keywright/sql/internal'
import { DataSource, type DataSourceOptions } from 'typeorm'
import { dialectOf } from './dialect.js'
import { type Lend, RunnerConnection, withNewRunner } from './session.js'

const LONGEST_TIMER_MS = 2 ** 31 - 1

const committingAlone = new WeakSet<object>()

/** One connection to the primary, with the data source's settings, that keeps no process alive while idle. */
export async function openLeaseConnection({ options }: DataSource): Promise<DedicatedConnection> {
  const { replication } = options as { replication?: { master: object } }
  const pool =
    options.type === 'postgres' ? { max: 1, min: 0, allowExitOnIdle: true } : { connectionLimit: 1 }
  const own = new DataSource({
    ...options,
    ...replication?.master,
    replication: undefined,
    entities: [],
    subscribers: [],
    migrations: [],
    cache: false,
    synchronize: false,
    dropSchema: false,
    migrationsRun: false,
    installExtensions: false,
    extra: { ...options.extra, ...pool },
  } as DataSourceOptions)
  await keepingAlive(() => own.initialize())
  const lend: Lend = (work) =>
    keepingAlive(() =>
      withNewRunner(own, async (runner) => {
        // mysql2 has no option for this.
        ;(await runner.connect()).stream?.unref?.()
        return work(runner)
      }),
    )
  return dedicated(own, lend, () => keepingAlive(() => own.destroy()))
}

/** The user's data source for leases, which stays theirs to destroy. */
export function borrowLeaseConnection(dataSource: DataSource): DedicatedConnection {
  return dedicated(
    dataSource,
    (work) => withNewRunner(dataSource, work),
    async () => {},
  )
}

function dedicated(dataSource: DataSource, lend: Lend, close: () => Promise<void>): DedicatedConnection {
  const dialect = dialectOf(dataSource)
  // A pool may give another connection each time, and a server may start each one without autocommit.
  const committing: Lend = (work) =>
    lend(async (runner) => {
      const connection: object = await runner.connect()
      if (dialect.autocommit && !committingAlone.has(connection)) {
        await runner.query(dialect.autocommit.turnOn.text(dialect))
        committingAlone.add(connection)
      }
      return work(runner)
    })
  return Object.assign(new RunnerConnection(dialect, committing), { close })
}

async function keepingAlive<T>(work: () => Promise<T>): Promise<T> {
  const timer = setTimeout(() => {}, LONGEST_TIMER_MS)
  try {
    return await work()
  } finally {
    clearTimeout(timer)
  }
}
