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

/** A column that is never null and optional in inserts. `keywright` tells the handle's types its role. */
export type AsKey<Builder> = Builder & {
  _: { notNull: true; hasDefault: true; hasRuntimeDefault: true; keywright: 'key' }
}

export type AsVersion<Builder> = Builder & { _: { notNull: true; hasDefault: true; keywright: 'version' } }
