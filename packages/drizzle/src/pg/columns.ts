import type { KeyValue, Strategy } from '@keywright/core'
import * as core from 'drizzle-orm/pg-core'
import { type ColumnKit, keyColumn } from '../columns/key-column.js'
import type { KeyOptions, VersionOptions } from '../columns/options.js'
import type { AsKey, CustomConfig, KeyData, VersionConfig } from '../columns/types.js'
import { versionColumn } from '../columns/version-column.js'
import { insertPrototype } from '../hooks/inserts.js'

const kit: ColumnKit = {
  dialect: 'postgres',
  insert: insertPrototype(core, 'Pg'),
  column: (name, sqlType) => core.customType({ dataType: () => sqlType })(name),
  integer: (name) => core.integer(name),
  generate: (column, sqlType) => {
    if (!/serial/i.test(sqlType)) column.generatedIdentity ??= { type: 'byDefault' }
  },
}

export type KeyRefBuilder<Name extends string, Data> = core.PgCustomColumnBuilder<
  CustomConfig<Name, 'PgCustomColumn', Data>
>
export type KeyBuilder<Name extends string, Data> = AsKey<KeyRefBuilder<Name, Data>>
export type VersionBuilder<Name extends string> = core.PgColumnBuilder<VersionConfig<Name, 'PgInteger'>>

/** A column that `strategy` fills on insert. Add `.primaryKey()`, or `.unique()` for a second key. */
export function key<Key extends KeyValue, const Brand extends string = never>(
  strategy: Strategy<Key>,
  options?: KeyOptions<Brand>,
): KeyBuilder<'', KeyData<Key, NoInfer<Brand>>>
export function key<Name extends string, Key extends KeyValue, const Brand extends string = never>(
  name: Name,
  strategy: Strategy<Key>,
  options?: KeyOptions<Brand>,
): KeyBuilder<Name, KeyData<Key, NoInfer<Brand>>>
export function key(...args: unknown[]): object {
  return keyColumn(kit, 'key', args)
}

/** A column that holds another row's key, in that key's type. It is never filled in. */
export function keyRef<Key extends KeyValue, const Brand extends string = never>(
  strategy: Strategy<Key>,
  options?: KeyOptions<Brand>,
): KeyRefBuilder<'', KeyData<Key, NoInfer<Brand>>>
export function keyRef<Name extends string, Key extends KeyValue, const Brand extends string = never>(
  name: Name,
  strategy: Strategy<Key>,
  options?: KeyOptions<Brand>,
): KeyRefBuilder<Name, KeyData<Key, NoInfer<Brand>>>
export function keyRef(...args: unknown[]): object {
  return keyColumn(kit, 'keyRef', args)
}

/** The row's version: it starts at 1, and every update raises it by one. */
export function version(options?: VersionOptions): VersionBuilder<''>
export function version<Name extends string>(name: Name, options?: VersionOptions): VersionBuilder<Name>
export function version(...args: unknown[]): object {
  return versionColumn(kit, args)
}
