import { invalidKey } from '../define.js'
import type { ValueType } from '../definition.js'
import { KeywrightError } from '../errors.js'
import type { KeyValue } from '../strategy.js'

/** The key type that an `as` option selects. */
export type IntegerKeyAs<As extends ValueType> = { bigint: bigint; string: string; number: number }[As]

export const MAX_UINT64 = 0xffff_ffff_ffff_ffffn
export const MAX_INT64 = 0x7fff_ffff_ffff_ffffn
export const MAX_SAFE = 0x1f_ffff_ffff_ffffn

/** An integer from 0 to `max`, from a bigint, an exact number or decimal text. */
export function readInteger(input: unknown, max: bigint, expected?: string): bigint {
  if (Number.isInteger(input) && !Number.isSafeInteger(input)) {
    throw new KeywrightError('UNSAFE_NUMBER', 'The key must be a bigint or string: a number rounds it.')
  }
  const exact =
    typeof input === 'string'
      ? /^\s*(0|[1-9]\d{0,19})\s*$/.test(input)
      : typeof input === 'bigint' || Number.isInteger(input)
  const value = exact ? BigInt(input as KeyValue) : -1n
  if (value >= 0n && value <= max) return value
  throw invalidKey(expected ?? `an integer from 0 to ${max}`)
}

export function converterTo<As extends ValueType>(as: As): (value: bigint) => IntegerKeyAs<As> {
  return { bigint: (value: bigint) => value, string: String, number: Number }[as] as never
}
