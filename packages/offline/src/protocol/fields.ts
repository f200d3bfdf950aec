import { KeywrightError } from '@keywright/core'
import { isDate } from '@keywright/core/internal'
import { isObject, type JsonValue, type Wire } from './messages.js'

/** What each type of field holds, besides `null`. */
export interface FieldValues {
  string: string
  integer: number
  number: number
  boolean: boolean
  bigint: bigint
  date: Date
  json: JsonValue
}

/** The fields that clients may write and see, by property name. */
export type FieldTypes = Readonly<Record<string, keyof FieldValues>>

export type RowValues = Record<string, unknown>

const JSON_DEPTH = 32

interface FieldCodec {
  readonly expected: string
  /** The form that travels, from either form. `undefined` for a value of another type. */
  encode(value: unknown): JsonValue | undefined
  decode?(wire: string): unknown
}

const CODECS: Readonly<Record<keyof FieldValues, FieldCodec>> = {
  string: {
    expected: 'text without NUL or half a surrogate pair',
    encode: (value) => (isText(value) ? value : undefined),
  },
  integer: {
    expected: 'a whole number',
    encode: (value) => (Number.isSafeInteger(value) ? (value as number) : undefined),
  },
  number: {
    expected: 'a finite number',
    encode: (value) => (Number.isFinite(value) ? (value as number) : undefined),
  },
  boolean: { expected: 'true or false', encode: (value) => (typeof value === 'boolean' ? value : undefined) },
  bigint: { expected: 'a 64-bit integer, as a bigint or a string', encode: integerText, decode: BigInt },
  date: {
    expected: 'a Date, or ISO 8601 text with a time zone',
    encode: dateText,
    decode: (text) => new Date(text),
  },
  json: {
    expected: `plain JSON, at most ${JSON_DEPTH} levels deep`,
    encode: (value) => (isJson(value, JSON_DEPTH) ? value : undefined),
  },
}

/** Text that every database stores as it is. */
export function isText(value: unknown): value is string {
  return typeof value === 'string' && !/[\0\p{Cs}]/u.test(value)
}

/** A signed 64-bit integer in decimal. A number counts only where it is exact. */
export function integerText(value: unknown): string | undefined {
  const exact =
    typeof value === 'bigint' ||
    Number.isSafeInteger(value) ||
    (typeof value === 'string' && /^\s*-?\d{1,19}\s*$/.test(value))
  if (!exact) return undefined
  const integer = BigInt(value as string)
  return BigInt.asIntN(64, integer) === integer ? String(integer) : undefined
}

function dateText(value: unknown): string | undefined {
  if (isDate(value)) {
    const year = value.getUTCFullYear()
    return year >= 1 && year <= 9999 ? value.toISOString() : undefined
  }
  if (typeof value !== 'string') return undefined
  const day = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:\d\d))?$/.exec(value)?.[1]
  // Date reads the 30th of February as a day in March.
  return day && dateText(new Date(day))?.startsWith(day) ? dateText(new Date(value)) : undefined
}

function isJson(value: unknown, depth: number): value is JsonValue {
  if (typeof value !== 'object') return isText(value) || Number.isFinite(value) || typeof value === 'boolean'
  if (value === null) return true
  const plain = Array.isArray(value) || Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) === null
  const members = Object.entries(value).filter(([, member]) => member !== undefined)
  return plain && depth > 0 && members.every(([name, member]) => isText(name) && isJson(member, depth - 1))
}

/** Throws `INVALID_OPTION` for a wrong declaration. `taken` names the key's parts and the version. */
export function checkFields(entity: string, fields: unknown, taken: readonly string[]): void {
  const refuse = (problem: string): never => {
    throw new KeywrightError('INVALID_OPTION', `The fields of "${entity}" ${problem}`, { entity })
  }
  if (!isObject(fields)) refuse("must be an object such as { name: 'string' }.")
  for (const [name, type] of Object.entries(fields as RowValues)) {
    if (taken.includes(name)) refuse(`cannot include "${name}": the key and the version are not fields.`)
    if (!Object.hasOwn(CODECS, String(type))) {
      refuse(`give "${name}" an unknown type. Choose from ${Object.keys(CODECS).join(', ')}.`)
    }
  }
}

/** The given values as they travel. Throws `INVALID_OPTION` for one that is not listed or not of its type. */
export function encodeValues(entity: string, fields: FieldTypes, values: Readonly<RowValues>): Wire {
  const encode = ([name, value]: [string, unknown]): [string, JsonValue] => {
    const codec = Object.hasOwn(fields, name) ? CODECS[fields[name] as keyof FieldValues] : undefined
    const wire = value === null ? null : codec?.encode(value)
    if (codec && wire !== undefined) return [name, wire]
    const message = codec
      ? `"${entity}.${name}" must be ${codec.expected}, or null.`
      : `"${entity}" has no field ${JSON.stringify(name.slice(0, 64))}. Its fields are: ${Object.keys(fields).join(', ')}.`
    throw new KeywrightError('INVALID_OPTION', message, { entity })
  }
  const given = Object.entries(values).filter(([, value]) => value !== undefined)
  return Object.fromEntries(given.map(encode))
}

/** The listed fields of a row that was read. Unlike a write, it may hold more, and is not validated. */
export function pickValues(fields: FieldTypes, row: Readonly<RowValues>): Wire {
  const present = Object.entries(fields).filter(([name]) => row[name] !== undefined)
  const asText = (_name: string, value: unknown): unknown =>
    typeof value === 'bigint' ? String(value) : value
  return Object.fromEntries(
    present.map(([name, type]) => [
      name,
      CODECS[type].encode(row[name]) ?? JSON.parse(JSON.stringify(row[name], asText)),
    ]),
  )
}

export function decodeValues(fields: FieldTypes, wire: Wire): RowValues {
  const decode = ([name, value]: [string, JsonValue]): [string, unknown] => {
    const codec = CODECS[fields[name] as keyof FieldValues]
    const text = codec.decode && codec.encode(value)
    return [name, typeof text === 'string' ? codec.decode?.(text) : value]
  }
  const listed = Object.entries(wire).filter(([name]) => Object.hasOwn(fields, name))
  return Object.fromEntries(listed.map(decode))
}
