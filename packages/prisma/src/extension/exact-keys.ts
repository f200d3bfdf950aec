import { KeywrightError } from '@keywright/core'
import { assertInt64 } from '@keywright/sql/internal'
import type { Model, Models } from '../client/models.js'
import { isRecord } from './values.js'

/** Refuses a 64-bit key, anywhere in a call's arguments, that was rounded or that no column can hold. */
export function assertExactKeys(models: Models, model: Model, value: unknown): void {
  if (Array.isArray(value)) for (const item of value) assertExactKeys(models, model, item)
  if (!isRecord(value)) return
  for (const name in value) {
    if (model.info.wideFields.includes(name)) assertExact(model, name, value[name])
    else if (!Object.hasOwn(model.info.columns, name)) {
      assertExactKeys(models, models.relation(model, name)?.[1] ?? model, value[name])
    }
  }
}

function assertExact(model: Model, field: string, value: unknown): void {
  if (Array.isArray(value) || isRecord(value)) {
    for (const part of Object.values(value)) assertExact(model, field, part)
  } else if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new KeywrightError(
      'UNSAFE_NUMBER',
      `"${model.name}.${field}" was given as a number too large to be exact. Pass a bigint.`,
      { entity: model.name },
    )
  } else if (typeof value === 'bigint' || (typeof value === 'string' && /^-?\d{19,}$/.test(value))) {
    // The MariaDB adapter never answers a query that holds such a value.
    assertInt64(BigInt(value), `"${model.name}.${field}"`, model.name)
  }
}
