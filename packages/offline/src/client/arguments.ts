import { KeywrightError } from '@keywright/core'
import { encodeValues, isText, type RowValues } from '../protocol/fields.js'
import { isObject, isVersion, type Wire } from '../protocol/messages.js'
import type { ClientModel } from './model.js'

export function asRow({ name }: ClientModel, row: unknown): RowValues {
  if (isObject(row)) return row
  throw new KeywrightError('INVALID_OPTION', `A row of "${name}" must be an object of its properties.`)
}

/** The key of a row or a locator. Throws `INVALID_KEY`. */
export function keyOf(model: ClientModel, row: unknown): Wire {
  return model.shape.encode(asRow(model, row))
}

/** The option `caller`, as the text that the factory compares. */
export function callerOf(options: { readonly caller?: unknown }): string | undefined {
  const { caller } = options
  if (caller === undefined) return undefined
  const isId = (isText(caller) && caller !== '') || Number.isSafeInteger(caller) || typeof caller === 'bigint'
  if (isId) return String(caller)
  throw new KeywrightError(
    'INVALID_OPTION',
    `offlineClient(): "caller" must be the user's id, as the factory's authenticate() returns it.`,
  )
}

export function versionOf({ name }: ClientModel, { version }: RowValues): number {
  const number = typeof version === 'string' && /^\s*\d+\s*$/.test(version) ? Number(version) : version
  if (isVersion(number)) return number
  throw new KeywrightError(
    'VERSION_REQUIRED',
    `A row of "${name}" needs "version" here: the whole number that was read with it.`,
    { entity: name },
  )
}

/** A row's fields, without the key and version that a spread row brings along. */
export function valuesOf({ name, shape, fields }: ClientModel, row: RowValues, key?: Wire): Wire {
  const rest: RowValues = { ...row, version: undefined }
  for (const { property } of shape.parts) {
    const given = rest[property]
    rest[property] = undefined
    if (!key || given === undefined) continue
    if (shape.encode({ ...key, [property]: given })[property] === key[property]) continue
    throw new KeywrightError(
      'UNSAFE_WRITE',
      `"${name}.${property}" is part of the key and cannot change. Create a new row and remove this one.`,
      { entity: name, key: shape.decode(key) },
    )
  }
  return encodeValues(name, fields, rest)
}
