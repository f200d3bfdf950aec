import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { checkFields, decodeValues, type FieldTypes, type RowValues } from '../protocol/fields.js'
import { KeyShape } from '../protocol/key-shape.js'
import { isObject, type ServerCopy, type Wire } from '../protocol/messages.js'
import type { LocalRecord } from './records.js'
import type { ClientEntity } from './types.js'

/** An entity's declaration, checked. */
export interface ClientModel {
  readonly name: string
  readonly shape: KeyShape
  readonly fields: FieldTypes
}

/** Throws `INVALID_OPTION`. */
export function modelOf(name: string, entity: ClientEntity): ClientModel {
  const { key, fields = {} } = entity ?? {}
  if (!isObject(key) || typeof key.next === 'function') {
    throw new KeywrightError(
      'INVALID_OPTION',
      `"${name}" needs its key by property, as in key: { id: uuidv7() }.`,
    )
  }
  const parts = Object.entries(key).map(([property, strategy]) => {
    return { property, strategy, valueType: definitionOf(strategy, `"${name}.${property}"`).valueType }
  })
  checkFields(name, fields, [...Object.keys(key), 'version'])
  return { name, shape: new KeyShape(name, parts), fields }
}

/** A row in the caller's types. */
export function rowOf({ shape, fields }: ClientModel, key: Wire, { version, values }: ServerCopy): RowValues {
  return { ...shape.decode(key), version, ...decodeValues(fields, values) }
}

/** What a write returns. */
export function writtenOf({ shape }: ClientModel, { key, version }: LocalRecord): RowValues {
  return { ...shape.decode(key), version }
}
