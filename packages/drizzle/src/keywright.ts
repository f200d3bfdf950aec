import { KeywrightError } from '@keywright/core'
import { assertFloor, Engine, inWorkerd, ORM_FLOORS, runAsync, type Task } from '@keywright/sql/internal'
import { type Column, getTableColumns, isTable, type Table } from 'drizzle-orm'
import { npmVersion } from 'drizzle-orm/version'
import { isLeased, supply } from './columns/default-key.js'
import { assertOptions } from './columns/options.js'
import type { DrizzleDb } from './database.js'
import { primaryOf } from './drivers/detect.js'
import { assertKeysExact, keepKeysExact } from './drivers/exact-integers.js'
import { handlesOf, OpenHandle, register } from './handles.js'
import { schemaOf, sqlBuilderOf } from './hooks/database.js'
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
  const open = openHandle(db, options, { name: 'keywright()', takesStock: true })
  await runAsync(open.ready(false))
  return open.exposed as Keywright<Db>
}

/**
 * The same without anything to wait for: it gives `db` back at once, and sends no statement. The first insert that
 * needs a lease takes it, and reports missing tables or an outage. `keywrightOf(db)` gives the handle.
 * Throws `INVALID_OPTION` for a wrong declaration.
 */
export function withKeywright<Db extends DrizzleDatabase>(db: Db, options: KeywrightOptions = {}): Db {
  openHandle(db, options, { name: 'withKeywright()', takesStock: false })
  return db
}

/** The handle of a database that `withKeywright` or `keywright` was given. Throws `NOT_CONNECTED` for another. */
export function keywrightOf<Db extends DrizzleDatabase>(db: Db): Keywright<Db> {
  const [open] = handlesOf(sqlBuilderOf(primaryOf(db, 'The argument of keywrightOf()')))
  if (open) return open.exposed as Keywright<Db>
  throw new KeywrightError(
    'NOT_CONNECTED',
    'Keywright is not running on this db. Make the db with withKeywright(drizzle(...), { schema }).',
  )
}

interface Opening {
  /** The function that the application called, for messages. */
  readonly name: string
  /** Whether start-up leases keys, or leaves that to the inserts. */
  readonly takesStock: boolean
}

/** Does all that needs no database. The rest is the handle's start-up, which runs when it is first waited for. */
function openHandle(
  db: DrizzleDatabase,
  options: KeywrightOptions,
  { name, takesStock }: Opening,
): OpenHandle {
  assertFloor(ORM_FLOORS.drizzle, npmVersion)
  const primary = primaryOf(db, `The first argument of ${name}`)
  assertOptions(options, { schema: 'object', leaseConnection: 'object' }, name)
  const tables = tablesOf(options.schema ?? schemaOf(primary), options.schema === undefined)
  const sessions = new Sessions(primary)
  const engine = new Engine(hostOf(sessions, tables, options.leaseConnection))
  const replicas = (db as unknown as DrizzleDb).$replicas ?? []

  const adapt = (): void => {
    installHooks(primary, replicas, sessions.driver.dialect)
    keepKeysExact([primary, ...replicas], tables)
  }

  let withdrawals: (() => void)[] = []
  const open = new OpenHandle(engine, sessions, tables, function* (): Task<void> {
    if (takesStock) adapt()
    yield* assertKeysExact(primary, tables)
    if (takesStock) yield* engine.keys.start()
    try {
      withdrawals = yield* supplyDefaults(engine, sessions, tables)
    } catch (error) {
      yield* engine.keys.close()
      throw error
    }
  })
  register(open, [primary, ...replicas], tables)
  // Without a start-up now, reads and updates come first, and must find the database adapted.
  if (!takesStock) adapt()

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
  open.exposed = Object.assign(withdrawing(engine.handle()), sync)
  return open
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
