import { KeywrightError } from '@keywright/core'
import { assertInt64, isRecord, type Row } from '@keywright/sql/internal'
import type { Model, Models } from '../client/models.js'
import { isWrapped, recordsOf } from './values.js'

/** The nested writes that always take arguments, such as `data` and `where`, rather than a row. */
const TAKE_ARGUMENTS: readonly string[] = ['createMany', 'updateMany', 'upsert', 'connectOrCreate']

/** Refuses a 64-bit key, anywhere in a call's arguments, that was rounded or that no column can hold. */
export function assertExactKeys(models: Models, model: Model, args: Row): void {
  // Not by their names: a model may have a field named `data`.
  for (const value of Object.values(args)) for (const row of recordsOf(value)) visit(models, model, row)
}

function visit(models: Models, model: Model, row: Row): void {
  for (const name in row) {
    if (model.info.wideFields.includes(name)) assertExact(model, name, row[name])
    if (Object.hasOwn(model.info.columns, name)) continue
    const related = models.relation(model, name)?.[1]
    for (const part of recordsOf(row[name])) {
      const wraps =
        !related && (TAKE_ARGUMENTS.includes(name) || (name === 'update' && isWrapped(model, part)))
      if (wraps) assertExactKeys(models, model, part)
      else visit(models, related ?? model, part)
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
