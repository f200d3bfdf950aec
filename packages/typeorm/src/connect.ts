import { KeywrightError } from '@keywright/core'
import { Engine, runAsync } from '@keywright/sql/internal'
import type { DataSource } from 'typeorm'
import { dialectOf } from './host/dialect.js'
import { TypeOrmHost } from './host/host.js'
import { assertExactIntegers, isPglite, readsBigintsAsText } from './host/probes.js'
import { poolWatcher } from './host/raw-transactions.js'
import { assertKnownInternals } from './internals/check.js'
import { completePgliteResults, gateRunners } from './internals/drivers.js'
import { settleParameters, spellParameters } from './spelling/parameters.js'
import { spellersOf } from './spelling/spellers.js'
import type { Keywright } from './types.js'
import { setWiring, wiringOf } from './wiring.js'
import { TransactionJournal } from './writes/journal.js'

export interface TypeOrmOptions {
  /**
   * Another initialized data source on the same database, which takes leases. By default Keywright opens
   * one connection with this data source's options. SQLite and PGlite have one connection and ignore it.
   */
  readonly leaseConnection?: DataSource
  /** Leaves the first lease to the first insert, so that the migration of Keywright's tables may come later. */
  readonly lazy?: boolean
}

/** The work of `keywright()`, once TypeORM is hooked. */
export async function connect(dataSource: DataSource, options: TypeOrmOptions): Promise<Keywright> {
  assertInitialized(dataSource, 'keywright() takes')
  const unknown = Object.keys(options).find((name) => name !== 'leaseConnection' && name !== 'lazy')
  if (unknown) {
    throw new KeywrightError(
      'INVALID_OPTION',
      `keywright() has no option "${unknown}". It takes "leaseConnection" and "lazy".`,
    )
  }
  const dialect = dialectOf(dataSource)
  await assertKnownInternals(dataSource)
  spellParameters(dataSource)
  settleParameters(dataSource.createQueryRunner())

  const pglite = dialect.name === 'postgres' && (await isPglite(dataSource))
  if (pglite) await completePgliteResults(dataSource)
  const gate = pglite || dialect.name === 'sqlite' ? gateRunners(dataSource) : undefined
  const leaseSource = gate ? undefined : leaseSourceOf(dataSource, options)
  const host = new TypeOrmHost(dataSource, gate, leaseSource)
  await assertExactIntegers(dataSource)
  const managed = host.entities.map(({ metadata }) => metadata)
  const spellers = spellersOf(dataSource, managed, await readsBigintsAsText(dataSource))

  const engine = new Engine(host)
  if (!options.lazy) await runAsync(engine.keys.start({ renewWhileIdle: false }))
  let journal = wiringOf(dataSource)?.journal
  if (!journal) {
    journal = new TransactionJournal(gate)
    dataSource.subscribers.unshift(journal, ...(gate ? [] : [poolWatcher]))
  }
  setWiring(dataSource, { host, engine, journal, spellers })
  return engine.handle() as Keywright
}

function assertInitialized(dataSource: DataSource | undefined, subject: string): void {
  if (dataSource?.isInitialized === true && Array.isArray(dataSource.entityMetadatas)) return
  throw new KeywrightError(
    dataSource?.isInitialized === false ? 'NOT_CONNECTED' : 'INVALID_OPTION',
    `${subject} an initialized TypeORM DataSource. Call "await dataSource.initialize()" first.`,
  )
}

function leaseSourceOf(dataSource: DataSource, { leaseConnection }: TypeOrmOptions): DataSource | undefined {
  if (leaseConnection === undefined) return undefined
  assertInitialized(leaseConnection, '"leaseConnection" must be')
  if (leaseConnection !== dataSource && dialectOf(leaseConnection) === dialectOf(dataSource)) {
    return leaseConnection
  }
  throw new KeywrightError(
    'INVALID_OPTION',
    '"leaseConnection" must be a second DataSource on the same database: a lease cannot wait for the pool that its callers hold.',
  )
}
