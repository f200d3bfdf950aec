import { invalidKey } from '../define.js'
import { definitionOf } from '../definition.js'
import { invalidOption } from '../options.js'
import { schemaOf } from '../schema.js'
import type { KeyValue, Strategy } from '../strategy.js'
import { BASE32, readDigits, tidyBase32, toBase32 } from '../text/digits.js'
import type { KeyCodec } from './codec.js'
import { integerKeys } from './integer-key.js'

const GROUP = 4
const MIN_LENGTH = 8

/**
 * Horner's rule in GF(32), modulo x^5 + x^2 + 1. Each place has its own non-zero weight, so every wrong character
 * and every swap of two characters changes the result.
 */
function checkCharacter(digits: string): string {
  let sum = 1
  for (const digit of digits) {
    sum = (sum ^ BASE32.indexOf(digit)) << 1
    if (sum & 32) sum ^= 0b100101
  }
  return BASE32.charAt(sum)
}

/** Whole groups only, so that a dropped or added character shows in the length. */
function spell(value: bigint): string {
  const length = Math.max(MIN_LENGTH, Math.ceil((value.toString(32).length + 1) / GROUP) * GROUP)
  const digits = toBase32(value, length - 1, BASE32)
  return digits + checkCharacter(digits)
}

/**
 * Codes such as `0015-NM76` for people to read aloud or type, from integer keys. `decode` forgives case, spaces,
 * hyphens, O for 0 and I or L for 1, and catches any one wrong, dropped or added character. A code is no secret.
 */
export function confirmationCode<Key extends KeyValue>(strategy: Strategy<Key>): KeyCodec<Key> {
  const integers = integerKeys(definitionOf(strategy, 'confirmationCode()'))
  if (!integers)
    throw invalidOption('confirmationCode() needs integer keys, such as those of hilo() or tsid().')
  const decode = (input: unknown): Key => {
    const text = tidyBase32(typeof input === 'string' ? input.replace(/[\s\p{Pd}]/gu, '') : '')
    const value = /^[\dA-TV-Z]+$/.test(text) ? readDigits(text.slice(0, -1), BASE32) : 0n
    if (spell(value) === text) return integers.fromInteger(value) as Key
    throw invalidKey('a confirmation code. Check each character')
  }
  return {
    encode: (key) => spell(integers.toInteger(key)).replace(/.{4}(?!$)/g, '$&-'),
    decode,
    schema: schemaOf(decode),
  }
}
