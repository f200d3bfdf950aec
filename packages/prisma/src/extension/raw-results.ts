/*
 * A raw query's result has only the names of its columns, and a key that was an `int` before it was adopted
 * would now arrive as a `bigint`. So a column is converted if it is named as a converted field or its column, in
 * a table that the query names. No value changes by that, and in doubt the column stays a `bigint`.
 */
import type { ValueType } from '@keywright/core/internal'
import { unwrapRefusal } from '../client/binding.js'
import type { ClientSchema } from '../client/client-schema.js'
import type { QueryHookParams } from '../client/client-types.js'
import { valueTypeOf } from '../declaration/key-field.js'
import type { ConvertedType, ModelInfo } from '../declaration/schema-info.js'
import { type ConvertedFields, convertFields, sendConverted } from './typed-results.js'

const WORD = /[\p{L}\p{N}_$]+/gu

/** The `BigInt` fields of one table. */
interface WideTable {
  /** Its name as `wordsOf` gives it. */
  readonly words: string
  readonly types: readonly (readonly [name: string, type: ValueType])[]
}

/** The extension's hooks for raw queries. TypedSQL has none, as Prisma types its results from the database. */
export function rawHooks(models: readonly ModelInfo[], schema: ClientSchema): object {
  const tables = models.map((model) => wideTableOf(model, schema)).filter(({ types }) => types.length > 0)
  const hook = async (params: QueryHookParams): Promise<unknown> => {
    try {
      return await sendConverted(params, params.args, (rows) => {
        if (!Array.isArray(rows) || rows.length === 0) return
        const fields = fieldsIn(tables, textOf(params.args))
        for (const row of rows) convertFields(fields, row)
      })
    } catch (error) {
      throw unwrapRefusal(error)
    }
  }
  return { $queryRaw: hook, $queryRawUnsafe: hook }
}

function wideTableOf(model: ModelInfo, schema: ClientSchema): WideTable {
  const types = schema.bigIntFieldsOf(model.name).flatMap((field) => {
    const type = valueTypeOf(model, field, 'BigInt')
    return [field, model.columns[field] as string].map((spelling) => [spelling, type] as const)
  })
  return { words: wordsOf(model.table), types }
}

/** The names on whose type all the tables in a query agree. */
function fieldsIn(tables: readonly WideTable[], sql: string): ConvertedFields {
  const words = wordsOf(sql)
  const agreed = new Map<string, ValueType>()
  for (const table of tables.filter((each) => words.includes(each.words))) {
    for (const [name, type] of table.types)
      agreed.set(name, (agreed.get(name) ?? type) === type ? type : 'bigint')
  }
  return [...agreed].filter((entry): entry is [string, ConvertedType] => entry[1] !== 'bigint')
}

/** Text without quotes, punctuation and capitals, and with a space on both sides of each word. */
function wordsOf(text: string): string {
  return ` ${text.toLowerCase().match(WORD)?.join(' ')} `
}

/** `$queryRawUnsafe` has a list of the text and the values, and `$queryRaw` a `Prisma.sql` template. */
function textOf(args: unknown): string {
  return Array.isArray(args) ? String(args[0]) : ((args as { strings?: string[] }).strings?.join(' ') ?? '')
}
