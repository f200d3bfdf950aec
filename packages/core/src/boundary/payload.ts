import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { invalidKey } from '../define.js'
import { DEFINITION, definitionOf } from '../definition.js'
import { invalidOption } from '../options.js'
import type { Strategy } from '../strategy.js'
import { BASE32_LOWER, readDigits, toBase32 } from '../text/digits.js'
import { hyphenate, parseUuid } from '../uuid/text.js'
import { integerKeys } from './integer-key.js'

/** The parts of a composite key, by name or by position. */
export type Composite = Readonly<Record<string, Strategy>> | readonly Strategy[]

/** A key as whole 8-byte words. */
export interface Payload {
  /** Goes into the derived key, so that bytes of one form are never read as another. */
  readonly form: string
  readonly maxBytes: number
  /** Set if the whole key is one integer. */
  readonly toInteger?: (key: unknown) => bigint
  write(key: unknown): Uint8Array
  /** The key at the start of `bytes`, and how many of them it takes. */
  read(bytes: Uint8Array): [key: unknown, size: number]
}

const MAX_PARTS = 8

function numeric(
  size: number,
  toNumber: (key: unknown) => bigint,
  toKey: (value: bigint) => unknown,
): Payload {
  return {
    form: `${size * 8}`,
    maxBytes: size,
    write: (key) =>
      hexToBytes(
        toNumber(key)
          .toString(16)
          .padStart(size * 2, '0'),
      ),
    read: (bytes) => [toKey(BigInt(`0x${bytesToHex(bytes.subarray(0, size))}`)), size],
  }
}

/** Two bytes of length, the text in UTF-8, and zeros up to a whole word. */
function textual(strategy: Strategy, maxLength: number): Payload {
  const sizeOf = (length: number): number => Math.ceil((2 + length) / 8) * 8
  return {
    form: 'text',
    maxBytes: sizeOf(4 * maxLength),
    write(key: unknown): Uint8Array {
      const spelt = strategy.format(key as string)
      const text = utf8ToBytes(spelt)
      if (strategy.parse(spelt) !== key || text.length > 4 * maxLength)
        throw invalidKey('a key as it is stored')
      const bytes = new Uint8Array(sizeOf(text.length))
      bytes.set([text.length >>> 8, text.length])
      bytes.set(text, 2)
      return bytes
    },
    read(bytes: Uint8Array): [unknown, number] {
      const length = ((bytes[0] as number) << 8) | (bytes[1] as number)
      const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes.subarray(2, 2 + length))
      return [strategy.parse(text), sizeOf(length)]
    },
  }
}

function single(strategy: Strategy): Payload {
  const definition = definitionOf(strategy, 'publicId()')
  const integers = integerKeys(definition)
  if (integers)
    return { ...numeric(8, integers.toInteger, integers.fromInteger), toInteger: integers.toInteger }
  const { column, base32Head } = definition
  const tidy = (key: unknown): string => strategy.parse(key) as string
  if (base32Head !== undefined) {
    return numeric(
      16,
      (key) => readDigits(tidy(key).slice(-26).toLowerCase(), BASE32_LOWER),
      (value) => tidy(base32Head + toBase32(value, 26, BASE32_LOWER)),
    )
  }
  if (column.kind === 'text') return textual(strategy, column.length)
  return numeric(
    16,
    (key) => BigInt(`0x${parseUuid(key).replaceAll('-', '')}`),
    (value) => hyphenate(value.toString(16).padStart(32, '0')),
  )
}

function composite(declared: Composite): Payload {
  // Sorted, so that reordering a declaration cannot swap the parts of ids that are out there.
  const parts = Object.entries(declared)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, strategy]) => ({ name, payload: single(strategy) }))
  if (parts.length === 0 || parts.length > MAX_PARTS) {
    throw invalidOption(`publicId() takes a strategy, or 1 to ${MAX_PARTS} of them for a composite key.`)
  }
  return {
    form: parts.map(({ name, payload }) => `${name}:${payload.form}`).join(),
    maxBytes: parts.reduce((sum, { payload }) => sum + payload.maxBytes, 0),
    write: (key) =>
      concatBytes(
        ...parts.map(({ name, payload }) => payload.write((key as Record<string, unknown> | null)?.[name])),
      ),
    read(bytes: Uint8Array): [unknown, number] {
      let at = 0
      const entries = parts.map(({ name, payload }) => {
        const [key, size] = payload.read(bytes.subarray(at))
        at += size
        return [name, key] as const
      })
      return [Array.isArray(declared) ? entries.map(([, key]) => key) : Object.fromEntries(entries), at]
    },
  }
}

export function payloadOf(declared: Strategy | Composite): Payload {
  const isComposite = typeof declared === 'object' && declared !== null && !(DEFINITION in declared)
  return isComposite ? composite(declared as Composite) : single(declared as Strategy)
}
