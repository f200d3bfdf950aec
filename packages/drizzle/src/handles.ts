/**
 * Drizzle's hooks serve the whole process, so they have to find the handle that a statement belongs to.
 * They go by its database and not by its table object, of which a reloaded schema makes a new one.
 */
import { processWide } from '@keywright/core/internal'
import { type Engine, type EntityModel, isThenable, run, type Task, wait } from '@keywright/sql/internal'
import { getTableName, type Table } from 'drizzle-orm'
import { unaliased } from './columns/declaration.js'
import type { DrizzleDb } from './database.js'
import { sqlBuilderOf } from './hooks/database.js'
import type { WriteSession } from './hooks/write-builder.js'
import type { Sessions } from './sessions/sessions.js'

/** What one call of `keywright()` or `withKeywright()` has opened. */
export class OpenHandle {
  readonly engine: Engine<DrizzleDb>
  readonly sessions: Sessions
  readonly tableNames: ReadonlySet<string>
  /** What the application gets as `kw`. */
  exposed: object | undefined
  closed = false
  started = false
  /** Why start-up failed the last time. */
  failure: { readonly error: unknown } | undefined
  readonly #start: () => Task<void>
  #starting: PromiseLike<void> | undefined

  constructor(
    engine: Engine<DrizzleDb>,
    sessions: Sessions,
    tables: readonly Table[],
    start: () => Task<void>,
  ) {
    this.engine = engine
    this.sessions = sessions
    this.tableNames = new Set(tables.map((table) => getTableName(table)))
    this.#start = start
  }

  model(table: Table): EntityModel<DrizzleDb> {
    return this.engine.host.entity(unaliased(table))
  }

  /** Whether a statement runs on this handle's database, rather than on one that `keywright()` has not seen. */
  owns({ dialect }: WriteSession): boolean {
    return dialect === sqlBuilderOf(this.sessions.db)
  }

  /** Waits for start-up, or tries again after a failure. In a transaction that could wait for ever. */
  *ready(inTransaction: boolean): Task<void> {
    if (this.started) return
    if (inTransaction && this.failure) throw this.failure.error
    const attempt = this.#starting ?? run(this.#attempt())
    if (isThenable(attempt)) this.#starting = attempt
    yield* wait(attempt)
  }

  *#attempt(): Task<void> {
    this.failure = undefined
    try {
      yield* this.#start()
      this.started = true
    } catch (error) {
      this.failure = { error }
      throw error
    } finally {
      this.#starting = undefined
    }
  }
}

/** Keeps an application that opens a handle for each request from piling them up. Any handle serves any table. */
const HANDLES_PER_DATABASE = 8

interface Registry {
  /** By the database's SQL builder, newest first. */
  readonly byDatabase: WeakMap<object, readonly OpenHandle[]>
  readonly byTable: WeakMap<Table, OpenHandle>
}

let shared: Registry | undefined

function registry(): Registry {
  shared ??= processWide<Registry>('drizzle.handles.1', { byDatabase: new WeakMap(), byTable: new WeakMap() })
  return shared
}

function isLive(handle: OpenHandle): boolean {
  return !handle.closed && !handle.failure
}

export function register(
  handle: OpenHandle,
  databases: readonly DrizzleDb[],
  tables: readonly Table[],
): void {
  const { byDatabase, byTable } = registry()
  for (const dialect of databases.map(sqlBuilderOf)) {
    const others = byDatabase.get(dialect)?.filter(isLive) ?? []
    byDatabase.set(dialect, [handle, ...others].slice(0, HANDLES_PER_DATABASE))
  }
  for (const table of tables) byTable.set(table, handle)
}

/** A database's handles that have neither failed nor been closed, or else its newest one. */
export function handlesOf(dialect: object): readonly OpenHandle[] {
  const all = registry().byDatabase.get(dialect) ?? []
  if (all.length < 2) return all
  return all.some(isLive) ? all.filter(isLive) : all.slice(0, 1)
}

/** The handle of a statement's database. On one that has none, any handle of the table can check its writes. */
export function handleFor({ dialect }: WriteSession, table: Table): OpenHandle | undefined {
  const handles = handlesOf(dialect)
  if (handles.length < 2) return handles[0] ?? registry().byTable.get(unaliased(table))
  const name = getTableName(unaliased(table))
  return handles.find((handle) => handle.tableNames.has(name)) ?? handles[0]
}
