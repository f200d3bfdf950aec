import { type KeyValue, KeywrightError, type Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { TableName } from '../dialect/dialect.js'
import type { KeyColumn, KeyField } from '../host.js'
import { assertInt64, convertKey } from './convert.js'

export function keyColumnOf(model: { readonly table: TableName }, field: KeyField): KeyColumn {
  const { column, strategy, valueType, target } = field
  return { table: model.table, column, strategy, valueType, target }
}

export function holdsIntegers({ strategy }: Pick<KeyColumn, 'strategy'>): boolean {
  const { kind } = definitionOf(strategy).column
  return kind === 'int64' || kind === 'int32'
}

/**
 * A key in its one spelling, and in the column's JavaScript type. What is no key at all stays as it is: null,
 * an object, or text of another format in a text column. Throws `UNSAFE_NUMBER` for a number that may have been
 * rounded, and `INVALID_KEY` for what an integer column cannot mean.
 */
export function canonicalKey(column: KeyColumn, value: unknown): unknown {
  if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'bigint') return value
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new KeywrightError(
      'UNSAFE_NUMBER',
      `${titleOf(column)} was given as a number too large to be exact. Pass a bigint or a string.`,
    )
  }
  // MySQL compares text with a number as numbers, so a text key is never sent as one.
  return holdsIntegers(column)
    ? canonicalInteger(column, value)
    : canonicalText(column.strategy, String(value))
}

function canonicalInteger(column: KeyColumn, value: KeyValue): KeyValue {
  const key = integerOf(column, value)
  assertInt64(key, titleOf(column))
  return convertKey(key, column.valueType)
}

function integerOf(column: KeyColumn, value: KeyValue): bigint {
  if (typeof value === 'bigint') return value
  // Decimal goes first: rows from before a strategy may be negative, and 13 digits could also be a TSID's text.
  if (Number.isInteger(value) || /^\s*-?(0|[1-9]\d{0,29})\s*$/.test(String(value))) return BigInt(value)
  try {
    return BigInt(column.strategy.parse(value))
  } catch (cause) {
    // Databases read leading zeros, a plus sign and a zero fraction as that integer.
    const loose = /^\s*([+-]?\d{1,30})(\.0*)?\s*$/.exec(String(value))
    if (loose) return BigInt(loose[1] as string)
    throw new KeywrightError(
      'INVALID_KEY',
      `${titleOf(column)} holds integers, and was given something else. Pass a whole number, or a key's own text.`,
      { cause },
    )
  }
}

/** Whether text is one of the strategy's keys, in its one spelling. */
export function isCanonical(strategy: Strategy, text: string): boolean {
  try {
    return strategy.parse(text) === text
  } catch {
    return false
  }
}

function canonicalText(strategy: Strategy, text: string): string {
  try {
    const key = strategy.parse(text)
    // A custom parser may read only the text that `format` writes, and would then mangle a key.
    return key === text || strategy.parse(key) === key ? String(key) : text
  } catch {
    return text
  }
}

function titleOf({ table, column }: KeyColumn): string {
  return `"${table.name}.${column}"`
}
