import type { Branded, KeyValue, Strategy } from '@keywright/core'
import type { NotInferred } from '@keywright/core/internal'
import type { KeyOptions, VersionOptions } from './options.js'

/** What Drizzle's types read from a custom column's builder. */
export interface KeyConfig<Name, Type extends string, Data> {
  name: Name & string
  dataType: 'custom'
  columnType: Type
  data: Data
  driverParam: unknown
  enumValues: undefined
}

type KeyData<Key extends KeyValue, Brand extends string> = [Brand] extends [never] ? Key : Branded<Key, Brand>

// The handle's types learn a column's role from marks on `driverParam`: Drizzle 1 drops settings of our own.

/** Drizzle 1 does not record a PostgreSQL column's primary key, and no version records `unique`. */
export interface KeyMethods {
  primaryKey(): this & { _: { isPrimaryKey: true; driverParam: { keywrightPrimary: true } } }
  unique(name?: string): this & { _: { driverParam: { keywrightSecond: true } } }
}

/** A column that is never null and optional in inserts. */
type AsKey<Builder> = KeyMethods &
  Builder & {
    _: { notNull: true; hasDefault: true; hasRuntimeDefault: true; driverParam: { keywright: 'key' } }
  }

export interface VersionConfig<Name, Type extends string> {
  name: Name & string
  dataType: 'number'
  columnType: Type
  data: number
  driverParam: { keywright: 'version' }
  enumValues: undefined
  notNull: true
  hasDefault: true
}

/** A dialect's builder types, each written in terms of `this['name']` and `this['data']`. */
export interface Builders {
  readonly name: unknown
  readonly data: unknown
  readonly custom: unknown
  readonly version: unknown
}

type Built<B extends Builders, Kind extends keyof Builders, Name, Data = never> = (B & {
  readonly name: Name
  readonly data: Data
})[Kind]

export type KeyHelper<B extends Builders> = {
  <Key extends KeyValue, const Brand extends string = never>(
    strategy: Strategy<Key>,
    options?: KeyOptions<Brand>,
  ): AsKey<Built<B, 'custom', '', KeyData<Key, NotInferred<Brand>>>>
  <Name extends string, Key extends KeyValue, const Brand extends string = never>(
    name: Name,
    strategy: Strategy<Key>,
    options?: KeyOptions<Brand>,
  ): AsKey<Built<B, 'custom', Name, KeyData<Key, NotInferred<Brand>>>>
}

export type KeyRefHelper<B extends Builders> = {
  <Key extends KeyValue, const Brand extends string = never>(
    strategy: Strategy<Key>,
    options?: KeyOptions<Brand>,
  ): Built<B, 'custom', '', KeyData<Key, NotInferred<Brand>>>
  <Name extends string, Key extends KeyValue, const Brand extends string = never>(
    name: Name,
    strategy: Strategy<Key>,
    options?: KeyOptions<Brand>,
  ): Built<B, 'custom', Name, KeyData<Key, NotInferred<Brand>>>
}

export type VersionHelper<B extends Builders> = {
  (options?: VersionOptions): Built<B, 'version', ''>
  <Name extends string>(name: Name, options?: VersionOptions): Built<B, 'version', Name>
}
