import { KeywrightError } from '@keywright/core'
import { definitionOf, isBytes } from '@keywright/core/internal'
import { convertKey, uuidBytes, uuidText } from '@keywright/sql/internal'
import type { ValueTransformer } from 'typeorm'
import { heldKeysOf, type KeyColumnRole, type TypeOrmColumn } from './declaration.js'

/** JavaScript's `bigint` breaks TypeORM's many-to-many, `remove` and cascades, so such keys are strings. */
export function heldTypeOf({ strategy }: KeyColumnRole): 'string' | 'number' {
  return definitionOf(strategy).valueType === 'number' ? 'number' : 'string'
}

export function holdsInt64(column: TypeOrmColumn): boolean {
  const declaration = heldKeysOf(column)
  return declaration !== undefined && definitionOf(declaration.strategy).column.kind === 'int64'
}

/** A key from a driver or a caller, as the entity holds it. Throws `UNSAFE_NUMBER` if it may be rounded. */
export function asHeld(value: unknown, type: 'string' | 'number'): unknown {
  const integer = typeof value === 'string' ? type === 'number' && /^-?\d+$/.test(value) : isInteger(value)
  return integer ? convertKey(value as string | number | bigint, type) : value
}

function isInteger(value: unknown): boolean {
  return typeof value === 'bigint' || Number.isInteger(value)
}

/** Stores a UUID as 16 bytes. TypeORM may transform a value twice, so each direction leaves its own result alone. */
export const binaryUuid: ValueTransformer = {
  to(value: unknown): unknown {
    if (typeof value !== 'string') return value
    const bytes = uuidBytes(value)
    if (bytes) return bytes
    throw new KeywrightError(
      'INVALID_KEY',
      "A binary(16) key column was given text that is no UUID. Check input with the strategy's parse() first.",
    )
  },
  from: (value: unknown): unknown => (isBytes(value) && uuidText(value)) || value,
}
