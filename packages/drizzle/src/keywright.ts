import { KeywrightError } from '@keywright/core'
import { Engine, inWorkerd, runAsync, type Task } from '@keywright/sql/internal'
import { type Column, getTableColumns, isTable, type Table } from 'drizzle-orm'
import { isLeased, supply } from './columns/default-key.js'
import { assertOptions } from './columns/options.js'
import type { DrizzleDb } from './database.js'
import { primaryOf } from './drivers/detect.js'
import { keepKeysExact } from './drivers/exact-integers.js'
import { OpenHandle, register } from './handles.js'
import { schemaOf } from './hooks/database.js'
import { installHooks } from './hooks/install.js'
import { hostOf } from './host.js'
import { identityOf } from './sessions/identity.js'
import { Sessions } from './sessions/sessions.js'
import type { DrizzleDatabase, Keywright, KeywrightOptions } from './types.js'

/**
 * Connects a schema's keys and versions to a database, and takes the first stock of leased keys.
 * Call it once at start-up, after migrations. Inserts wait for it. Throws `INVALID_OPTION` for a wrong declaration, and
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
  const replicas = (db as unknown as DrizzleDb).$replicas ?? []

  let withdrawals: (() => void)[] = []
  const open = new OpenHandle(engine, sessions, tables, function* (): Task<void> {
    installHooks(primary, replicas, sessions.driver.dialect)
    yield* keepKeysExact(primary, replicas, tables)
    yield* engine.keys.start()
    try {
      withdrawals = yield* supplyDefaults(engine, sessions, tables)
    } catch (error) {
      yield* engine.keys.close()
      throw error
    }
  })
  register(open, [primary, ...replicas], tables)
  await runAsync(open.ready(false))

  const withdrawing = <H extends { close(): unknown }>(handle: H): H => {
    const { close } = handle
    return Object.assign(handle, {
      close: (): unknown => {
        open.closed = true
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

/** Points the defaults of leased keys at this engine, and returns the functions that undo it. */
function* supplyDefaults(
  engine: Engine<DrizzleDb>,
  sessions: Sessions,
  tables: readonly Table[],
): Task<(() => void)[]> {
  const leased = tables.flatMap((table) => {
    const model = engine.host.entity(table)
    const fields = model.keys.filter((field) => isLeased(field.strategy))
    return fields.map((field) => ({ model, field, column: getTableColumns(table)[field.property] as Column }))
  })
  // A Worker has no keys in stock, and may open a handle for each request.
  if (leased.length === 0 || inWorkerd) return []
  const database = yield* identityOf(sessions)
  const client = sessions.db.$client ?? sessions.db
  return leased.map(({ model, field, column }) =>
    supply(column, { database, client, next: engine.keys.stockOf(model, field) }),
  )
}
