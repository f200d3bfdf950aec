import { type Column, entityKind } from 'drizzle-orm'
import type { Database } from '../database.js'
import { drizzleChanged } from './changed.js'

interface Internals {
  readonly dialect?: { readonly casing?: { getColumnCasing(column: Column): string } }
  readonly session?: { client?: unknown }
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
export function sqlBuilderOf(db: Database): NonNullable<Internals['dialect']> {
  const { dialect } = db as Internals
  if (!dialect) throw drizzleChanged('db.dialect')
  return dialect
}

/** The object through whose `client` a database runs its statements. */
export function sessionOf(db: Database): NonNullable<Internals['session']> {
  const { session } = db as Internals
  if (!session) throw drizzleChanged('db.session')
  return session
}

/** What `drizzle()` was given: in 0.45 a schema, and in 1.0 the tables of its relations. */
export function schemaOf(db: Database): Readonly<Record<string, unknown>> {
  const { fullSchema, relations = {} } = (db as Internals)._ ?? {}
  return fullSchema ?? Object.fromEntries(Object.entries(relations).map(([name, { table }]) => [name, table]))
}

export function isSynchronous(db: Database): boolean {
  return (db as Internals).resultKind === 'sync'
}

/** A column's name in the database, after the `casing` option. */
export function columnName(db: Database, column: Column): string {
  return sqlBuilderOf(db).casing?.getColumnCasing(column) ?? column.name
}
