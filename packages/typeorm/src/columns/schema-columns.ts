import type { Strategy } from '@keywright/core'
import { DEFINITION, type Definition } from '@keywright/core/internal'
import type { ColumnType, EntitySchemaColumnOptions } from 'typeorm'
import { installHooks } from '../hooks/install.js'
import {
  carrierOf,
  type KeyColumnRole,
  type TypeOrmKeyOptions,
  type TypeOrmVersionOptions,
} from './declaration.js'

/**
 * A key column's type until the database is known. If the real one is never set, TypeORM refuses to start and
 * prints this, where a valid type would have it migrate the column.
 */
const UNTYPED = 'a key that Keywright could not type: install one copy of TypeORM 1 or 0.3' as ColumnType

/** A column of an `EntitySchema` whose keys come from `strategy`. With `primary: false` it is a unique second key. */
export function keyColumn(strategy: Strategy, options: TypeOrmKeyOptions = {}): EntitySchemaColumnOptions {
  const primary = options.primary ?? true
  // A wrong strategy is reported when the data source starts, where the entity's name is known.
  const definition = (strategy as { [DEFINITION]?: Definition } | undefined)?.[DEFINITION]
  return {
    ...(!primary && { unique: true }),
    ...columnOf({ role: 'key', strategy, options }),
    primary,
    ...(definition?.source.kind === 'database' && { generated: 'increment' }),
    // To TypeORM's diff a serial and an identity are alike, and only for an identity does it insert a given value.
    ...(options.keepDefault && { generated: definition?.column.kind === 'uuid' ? 'uuid' : 'identity' }),
  } as EntitySchemaColumnOptions
}

/** A column of an `EntitySchema` that holds another entity's keys. A relation's join column needs none. */
export function keyRefColumn(strategy: Strategy, options: TypeOrmKeyOptions = {}): EntitySchemaColumnOptions {
  return columnOf({ role: 'ref', strategy, options })
}

/** The version column of an `EntitySchema`: an integer, not null, default 1. */
export function versionColumn({
  required = false,
  ...options
}: TypeOrmVersionOptions = {}): EntitySchemaColumnOptions {
  installHooks()
  const transformer = carrierOf({ role: 'version', required })
  return { default: 1, ...options, type: Number, version: true, transformer }
}

function columnOf(declaration: KeyColumnRole): EntitySchemaColumnOptions {
  installHooks()
  const { column: _column, length: _length, keepDefault: _keepDefault, ...options } = declaration.options
  return { ...options, type: UNTYPED, transformer: carrierOf(declaration) } as EntitySchemaColumnOptions
}
