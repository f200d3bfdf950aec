/* Prisma reads every `BigInt` field as a `bigint`. This gives keys the type that their strategy's `as` asks for. */
import { KeywrightError } from '@keywright/core'
import { convertKey, isRecord } from '@keywright/sql/internal'
import type { QueryHookParams } from '../client/client-types.js'
import { afterReading, fluentPathOf } from '../client/internals.js'
import type { BoundModel, Models } from '../client/models.js'
import type { ConvertedType } from '../declaration/schema-info.js'
import { Refusal } from '../driver/refusal.js'

const AGGREGATES: readonly string[] = ['_min', '_max', '_sum']

export type ConvertedFields = readonly (readonly [field: string, type: ConvertedType])[]

/**
 * Sends a call, and has `convert` change its result in place. That happens before any other extension sees
 * the result, unless one of them answers the call itself, as read replicas do.
 */
export async function sendConverted(
  params: QueryHookParams,
  args: QueryHookParams['args'],
  convert: (result: unknown) => void,
): Promise<unknown> {
  let converted = false
  afterReading(params, (result) => {
    convert(result)
    converted = true
  })
  const result = await params.query(args)
  if (!converted) convert(result)
  return result
}

/** The model whose rows a call returns. For `user.findUnique(...).posts()` it is that of the posts. */
export function resultModelOf(models: Models, params: QueryHookParams): BoundModel | undefined {
  return fluentPathOf(params).reduce<BoundModel | undefined>(
    (model, property) => model && models.relation(model, property)?.[1],
    models.get(params.model),
  )
}

/** Converts a row or a list of rows, with their related rows and their aggregates. */
export function convertRows(models: Models, model: BoundModel, result: unknown): void {
  if (Array.isArray(result)) for (const row of result) convertRows(models, model, row)
  if (!isRecord(result)) return
  convertFields(model.convertedFields, result)
  for (const name of AGGREGATES) convertFields(model.convertedFields, result[name])
  for (const property in model.info.relations) {
    const related = result[property] ? models.relation(model, property)?.[1] : undefined
    if (related) convertRows(models, related, result[property])
  }
}

export function convertFields(fields: ConvertedFields, row: unknown): void {
  if (!isRecord(row)) return
  for (const [field, type] of fields) {
    const value = row[field]
    if (typeof value === 'bigint') row[field] = converted(field, value, type)
    else if (Array.isArray(value)) row[field] = value.map((each) => converted(field, each, type))
  }
}

function converted(field: string, value: unknown, type: ConvertedType): unknown {
  try {
    return typeof value === 'bigint' ? convertKey(value, type) : value
  } catch (cause) {
    throw new Refusal(
      new KeywrightError(
        'UNSAFE_NUMBER',
        `A value of "${field}" in this result is too large to be exact as a JavaScript number. If it is a key, give its strategy { as: "bigint" } or { as: "string" }. If it is a sum, select it by raw SQL.`,
        { cause },
      ),
    )
  }
}
