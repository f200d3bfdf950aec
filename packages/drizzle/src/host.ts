import { KeywrightError } from '@keywright/core'
import type { DedicatedConnection, EntityModel, Host } from '@keywright/sql/internal'
import { isTable, type Table } from 'drizzle-orm'
import type { DrizzleDb } from './database.js'
import { primaryOf } from './drivers/detect.js'
import { sessionOn, sqlBuilderOf } from './hooks/database.js'
import { modelOf } from './model.js'
import { Sessions } from './sessions/sessions.js'

export function hostOf(
  sessions: Sessions,
  tables: readonly Table[],
  leaseConnection: unknown,
): Host<DrizzleDb> {
  const models = new Map<Table, EntityModel<DrizzleDb>>()
  const entity = (table: unknown): EntityModel<DrizzleDb> => {
    const known = models.get(table as Table)
    if (known) return known
    if (!isTable(table)) {
      throw new KeywrightError(
        'INVALID_OPTION',
        'An entity is a Drizzle table: pass the table, not its name.',
      )
    }
    const model = modelOf(table, sessions)
    models.set(table, model)
    return model
  }
  return {
    dialect: sessions.dialect,
    synchronous: sessions.synchronous,
    lacksTransactions: sessions.driver.lacksTransactions,
    entities: tables.map(entity).filter((model) => model.keys.length > 0 || model.version),
    entity,
    session: (tx) => sessions.session(tx),
    transaction: (work) => sessions.transaction(work),
    openLeaseConnection:
      leaseConnection === undefined
        ? ownLeaseConnection(sessions)
        : givenLeaseConnection(sessions, leaseConnection),
  }
}

function ownLeaseConnection(sessions: Sessions): Host['openLeaseConnection'] {
  const { driver, synchronous } = sessions
  if (driver.openLeaseConnection) return driver.openLeaseConnection
  // Each statement is a request of its own. A lease inside a transaction would lock out all other holders.
  if (driver.beside === 'apart' && driver.dialect !== 'sqlite') {
    const { query, execute } = sessions.session(undefined)
    return async () => ({ query, execute, close: async () => {} })
  }
  if (driver.beside !== 'unknown') return undefined
  const remedy = synchronous
    ? 'Use a strategy that needs none, such as uuidv7().'
    : 'Pass keywright() a second Drizzle database, which nothing else uses, as "leaseConnection".'
  return () => {
    throw new KeywrightError(
      'UNSUPPORTED',
      `Keywright cannot open a connection for leases with this Drizzle driver. ${remedy}`,
    )
  }
}

/** The application owns this database and closes it. */
function givenLeaseConnection(main: Sessions, given: unknown): () => Promise<DedicatedConnection> {
  const db = primaryOf(given, '"leaseConnection"')
  const refuse = (problem: string): never => {
    throw new KeywrightError('INVALID_OPTION', `"leaseConnection" ${problem}`)
  }
  if (db === main.db || (db.$client && db.$client === main.db.$client)) {
    refuse(
      "needs a client of its own: in the application's pool, leases would wait for the inserts that wait for them.",
    )
  }
  if (main.synchronous || main.driver.beside === 'blocks') {
    refuse(
      'has no use on a database with a single writer, where it would wait for your transactions. Leave it out.',
    )
  }
  const sessions = new Sessions(db, { exclusive: true })
  if (sessions.driver.dialect !== main.driver.dialect) refuse('must lead to the same database as db.')
  return async () => {
    const borrowed = sessions.driver.leasesOnOneConnection ? await sessions.driver.borrow?.() : undefined
    const session = borrowed && sessionOn(db, borrowed.client)
    const { query, execute } = session
      ? sessions.beside({ session, dialect: sqlBuilderOf(db) })
      : sessions.session(undefined)
    return { query, execute, close: async () => borrowed?.release() }
  }
}
