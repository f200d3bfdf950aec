import { isRecord } from '@keywright/sql/internal'
import { type Column, entityKind, getTableColumns, type Table } from 'drizzle-orm'
import type { DrizzleDb } from '../database.js'
import { drizzleChanged } from './changed.js'
import type { BuiltQuery, Prepared } from './prepared.js'

interface Internals {
  readonly dialect?: { readonly casing?: { getColumnCasing(column: Column): string } }
  readonly session?: { client?: unknown; readonly cache?: unknown; prepareQuery(query: BuiltQuery): Prepared }
  readonly resultKind?: string
  readonly _?: {
    readonly fullSchema?: Readonly<Record<string, unknown>>
    readonly relations?: Readonly<Record<string, { readonly table: unknown }>>
  }
}

/** The names of an object's Drizzle classes, its own first. Unlike class names, they survive minifiers. */
export function kindsOf(value: unknown): string[] {
  const kinds: string[] = []
  if (typeof value !== 'object' || value === null) return kinds
  for (let type = value.constructor; type; type = Object.getPrototypeOf(type)) {
    if (entityKind in type) kinds.push(String(type[entityKind]))
  }
  return kinds
}

/** The object that builds the SQL of a database and of all its transactions. */
export function sqlBuilderOf(db: DrizzleDb): NonNullable<Internals['dialect']> {
  const { dialect } = db as Internals
  if (!dialect) throw drizzleChanged('db.dialect')
  return dialect
}

/** The object through whose `client` a database runs its statements. */
export function sessionOf(db: DrizzleDb): NonNullable<Internals['session']> {
  const { session } = db as Internals
  if (!session) throw drizzleChanged('db.session')
  return session
}

/** A session like that of `db`, which sends its statements to one connection of the pool. */
export function sessionOn(db: DrizzleDb, client: object): object {
  const session = sessionOf(db)
  // A method that a tracing library has put on the session may be bound to it, and so to the pool.
  const fields = Object.entries(session).filter(([, value]) => typeof value !== 'function')
  return Object.assign(Object.create(Object.getPrototypeOf(session)), Object.fromEntries(fields), { client })
}

/** What `drizzle()` was given: in 0.45 a schema, and in 1.0 the tables of its relations. */
export function schemaOf(db: DrizzleDb): Readonly<Record<string, unknown>> {
  const { fullSchema, relations = {} } = (db as Internals)._ ?? {}
  return fullSchema ?? Object.fromEntries(Object.entries(relations).map(([name, { table }]) => [name, table]))
}

export function isSynchronous(db: DrizzleDb): boolean {
  return (db as Internals).resultKind === 'sync'
}

/** Whether `db` comes from `drizzle.mock()`, and so reaches no database. */
export function isMock({ $client }: DrizzleDb): boolean {
  return isRecord($client) && Object.keys($client).length === 0
}

/** A database like `db`, whose statements run on another session, such as a transaction's. */
export function withSession(db: DrizzleDb, session: object, dialect: object = sqlBuilderOf(db)): DrizzleDb {
  return Object.assign(Object.create(db), { session, dialect })
}

/** A table like `table` that has only these columns, as Drizzle 0.45 lists them all in an insert. */
export function withColumns(table: Table, properties: readonly string[]): Table {
  const columns = getTableColumns(table)
  const value = Object.fromEntries(properties.map((property) => [property, columns[property]]))
  return Object.create(table, { [Symbol.for('drizzle:Columns')]: { value } })
}

/** Whether Drizzle lists a column in an insert. It leaves out the generated ones. */
export function isInserted(column: Column): boolean {
  return !(column as unknown as { shouldDisableInsert(): boolean }).shouldDisableInsert()
}

/** A column's name in the database, after the `casing` option. */
export function columnName(db: DrizzleDb, column: Column): string {
  return sqlBuilderOf(db).casing?.getColumnCasing(column) ?? column.name
}
