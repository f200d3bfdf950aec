import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { Engine, runAsync, type Task } from '@keywright/sql/internal'
import { type Column, getTableColumns, isTable, type Table } from 'drizzle-orm'
import { declaredAs } from './columns/declaration.js'
import { isLeased, supply } from './columns/default-key.js'
import { assertOptions } from './columns/options.js'
import type { Database } from './database.js'
import { driverOf, primaryOf } from './drivers/detect.js'
import { schemaOf } from './hooks/database.js'
import { guardInserts } from './hooks/inserts.js'
import { keepNestedKeysExact } from './hooks/relations.js'
import { guardWrites } from './hooks/writes.js'
import { hostOf } from './host.js'
import { identityOf } from './sessions/identity.js'
import { Sessions } from './sessions/sessions.js'
import type { DrizzleDatabase, Keywright, KeywrightOptions } from './types.js'

/**
 * Connects a schema's keys and versions to a database, and takes the first stock of leased keys.
 * Call it once at start-up, after migrations. Throws `INVALID_OPTION` for a wrong declaration, and
 * `NOT_SET_UP` if keys are leased and Keywright's tables are missing.
 */
export async function keywright<Db extends DrizzleDatabase>(
  db: Db,
  options: KeywrightOptions = {},
): Promise<Keywright<Db>> {
  const primary = primaryOf(db, 'The first argument of keywright()')
  assertOptions(options, { schema: 'object', leaseConnection: 'object' }, 'keywright()')
  const tables = tablesOf(options.schema ?? schemaOf(primary), options.schema === undefined)
  const sessions = new Sessions(primary)
  const engine = new Engine(hostOf(sessions, tables, options.leaseConnection))
  for (const each of [primary, ...((db as unknown as Database).$replicas ?? [])]) {
    await runAsync(instrument(each, tables))
  }

  let withdrawals: (() => void)[]
  try {
    await runAsync(engine.keys.start())
    withdrawals = await runAsync(supplyDefaults(engine, sessions, tables))
  } catch (error) {
    await runAsync(engine.keys.close()).catch(() => {})
    throw error
  }
  const withdrawing = <H extends { close(): unknown }>(handle: H): H => {
    const { close } = handle
    return Object.assign(handle, {
      close: (): unknown => {
        for (const withdraw of withdrawals) withdraw()
        return close()
      },
    })
  }
  const sync = sessions.synchronous && { sync: withdrawing(engine.syncHandle()) }
  return Object.assign(withdrawing(engine.handle()), sync) as Keywright<Db>
}

function tablesOf(schema: Readonly<Record<string, unknown>>, implied: boolean): Table[] {
  const tables = [...new Set(Object.values(schema).filter(isTable))]
  if (!isTable(schema) && (tables.length > 0 || !implied)) return tables
  throw new KeywrightError(
    'INVALID_OPTION',
    'keywright() needs your tables. Pass them as { schema: { users, posts } }.',
  )
}

/** Makes Drizzle's own queries on `db` keep keys exact and versions rising. */
function* instrument(db: Database, tables: readonly Table[]): Task<void> {
  const driver = driverOf(db)
  guardWrites(db)
  keepNestedKeysExact(db, driver.dialect)
  // Under `require`, the application's Drizzle is another copy than the one that `key` has seen.
  if (tables[0]) guardInserts(db.insert(tables[0]).values([{}]), driver.dialect)
  const wide = tables
    .flatMap((table) => [...declaredAs(table, 'key'), ...declaredAs(table, 'keyRef')])
    .filter(({ declaration }) => declaration.storage === 'int64')
    .map(({ declaration }) => definitionOf(declaration.strategy))
    .filter(({ valueType }) => valueType !== 'number')
  if (wide.length === 0 || !driver.keepIntegersExact) return
  const large = wide.some(({ source }) => 'layout' in source)
  yield* driver.keepIntegersExact(db, large)
}

/** Points the defaults of leased keys at this engine, and returns the functions that undo it. */
function* supplyDefaults(
  engine: Engine<Database>,
  sessions: Sessions,
  tables: readonly Table[],
): Task<(() => void)[]> {
  const leased = tables.flatMap((table) => {
    const model = engine.host.entity(table)
    const fields = model.keys.filter((field) => isLeased(field.strategy))
    return fields.map((field) => ({ model, field, column: getTableColumns(table)[field.property] as Column }))
  })
  if (leased.length === 0) return []
  const database = yield* identityOf(sessions)
  const client = sessions.db.$client ?? sessions.db
  return leased.map(({ model, field, column }) =>
    supply(column, { database, client, next: engine.keys.stockOf(model, field) }),
  )
}
