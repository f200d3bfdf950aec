import type { Branded, KeyValue } from '@keywright/core'

/** The settings that Drizzle's types read from a custom column's builder. */
export interface CustomConfig<Name extends string, Type extends string, Data> {
  name: Name
  dataType: 'custom'
  columnType: Type
  data: Data
  driverParam: unknown
  enumValues: undefined
}

export type KeyData<Key extends KeyValue, Brand extends string> = [Brand] extends [never]
  ? Key
  : Branded<Key, Brand>

// The handle's types learn a column's role from marks on `driverParam`: Drizzle 1 drops settings of our own.

/** Drizzle 1 does not record a PostgreSQL column's primary key, and no version records `unique`. */
interface KeyMethods {
  primaryKey(): this & { _: { isPrimaryKey: true; driverParam: { keywrightPrimary: true } } }
  unique(name?: string): this & { _: { driverParam: { keywrightSecond: true } } }
}

/** A column that is never null and optional in inserts. */
export type AsKey<Builder> = KeyMethods &
  Builder & {
    _: { notNull: true; hasDefault: true; hasRuntimeDefault: true; driverParam: { keywright: 'key' } }
  }

export interface VersionConfig<Name extends string, Type extends string> {
  name: Name
  dataType: 'number'
  columnType: Type
  data: number
  driverParam: { keywright: 'version' }
  enumValues: undefined
  notNull: true
  hasDefault: true
}
