import { type KeyValue, KeywrightError, type Strategy } from '@keywright/core'
import { Column, type ColumnOptions, VersionColumn } from 'typeorm'
import type { PropertyKeyType } from '../types.js'
import type { TypeOrmKeyOptions, TypeOrmVersionOptions } from './declaration.js'
import { replaceInherited } from './inherited.js'
import { keyColumn, keyRefColumn, versionColumn } from './schema-columns.js'

/** A decorator that only fits a property of this type. */
type Decorator<Value> = <Property extends string>(
  entity: { readonly [_ in Property]?: Value | null | undefined },
  property: Property,
) => void

/** The primary key, or a part of it, filled in from `strategy`. With `primary: false` it is a unique second key. */
export function Key<K extends KeyValue>(
  strategy: Strategy<K>,
  options?: TypeOrmKeyOptions,
): Decorator<PropertyKeyType<K>> {
  return decorator(Column(keyColumn(strategy, options) as ColumnOptions))
}

/** A column that holds another entity's keys. A relation's join column needs none. */
export function KeyRef<K extends KeyValue>(
  strategy: Strategy<K>,
  options?: TypeOrmKeyOptions,
): Decorator<PropertyKeyType<K>> {
  return decorator(Column(keyRefColumn(strategy, options) as ColumnOptions))
}

/** The version that writes check and raise: an integer, not null, default 1. */
export function Version(options?: TypeOrmVersionOptions): Decorator<number> {
  return decorator(VersionColumn(versionColumn(options) as ColumnOptions))
}

function decorator<Value>(decorate: PropertyDecorator): Decorator<Value> {
  return (entity, property) => {
    if (typeof property !== 'string') {
      throw new KeywrightError(
        'INVALID_OPTION',
        'Like TypeORM\'s decorators, these need "experimentalDecorators": true in tsconfig.json.',
      )
    }
    decorate(entity, property)
    replaceInherited(entity, property)
  }
}
