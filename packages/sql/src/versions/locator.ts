import { KeywrightError } from '@keywright/core'
import type { EntityModel, Field, VersionField } from '../host.js'
import { assertRow, isMissing, isRecord, type Row } from '../row.js'

/** The largest value of a version column. */
export const MAX_VERSION = 2 ** 31 - 1

/** The given parts of a row's key. Throws `INVALID_KEY` for a missing one, which would widen a write. */
export function keyOf<Tx>(
  model: EntityModel<Tx>,
  row: unknown,
  parts: readonly Field[] = model.primaryKey,
): Row {
  assertRow(model, row, 'The key')
  if (parts.length === 0) {
    throw new KeywrightError('INVALID_OPTION', `"${model.name}" has no primary key. Declare one.`)
  }
  const key: Row = {}
  for (const part of parts) {
    const { property } = part
    const value = row[property]
    if (isMissing(value)) {
      const names = parts.map((part) => part.property).join(', ')
      throw new KeywrightError(
        'INVALID_KEY',
        `The key of "${model.name}" lacks "${property}". Give every part: ${names}.`,
        { entity: model.name },
      )
    }
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      throw new KeywrightError(
        'UNSAFE_NUMBER',
        `"${model.name}.${property}" was given as a number too large to be exact. Pass a bigint or a string.`,
        { entity: model.name },
      )
    }
    key[property] = asHeld(model, part, value)
  }
  return key
}

/**
 * A key part in the entity's own type. MySQL compares text with a number as numbers, so that a `0`, `false`
 * or `[0]` from a request's body would match every key that begins with a letter.
 */
function asHeld<Tx>(model: EntityModel<Tx>, { property, holds }: Field, value: unknown): unknown {
  if (holds && (typeof value === 'boolean' || Array.isArray(value) || isRecord(value))) {
    throw new KeywrightError(
      'INVALID_KEY',
      `"${model.name}.${property}" must be ${holds === 'text' ? 'text' : 'a number'}, not a boolean, a list or an object.`,
      { entity: model.name },
    )
  }
  const numeric = typeof value === 'number' || typeof value === 'bigint'
  return holds === 'text' && numeric ? String(value) : value
}

export function versionFieldOf<Tx>(model: EntityModel<Tx>): VersionField {
  if (model.version) return model.version
  throw new KeywrightError(
    'INVALID_OPTION',
    `"${model.name}" has no version column. Declare one, and run "keywright generate add-version ${model.table.name}".`,
    { entity: model.name },
  )
}

/** The version that a write expects. Digits, as from a form or a header, count. Throws `VERSION_REQUIRED`. */
export function expectedVersionOf<Tx>(model: EntityModel<Tx>, value: unknown): number {
  const numeric = typeof value === 'bigint' || (typeof value === 'string' && /^\s*\d+\s*$/.test(value))
  const version = numeric ? Number(value) : value
  if (typeof version === 'number' && Number.isInteger(version) && version >= 0 && version <= MAX_VERSION) {
    return version
  }
  throw new KeywrightError(
    'VERSION_REQUIRED',
    `This write to "${model.name}" needs "${model.version?.property ?? 'version'}": the whole number that was read with the row.`,
    { entity: model.name },
  )
}

/** One text for each value that a key part can have: `1`, `1n` and `'1'` agree. */
export function keyText(value: unknown): string {
  if (typeof value !== 'object') return String(value)
  return JSON.stringify(value, (_name, part) => (typeof part === 'bigint' ? String(part) : part))
}
