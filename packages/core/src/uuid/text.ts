import { invalidKey } from '../define.js'
import type { Definition } from '../definition.js'
import { randomWord } from '../random.js'
import { codesOf, HEX, textOf } from '../text/digits.js'

export const UUID: Definition = {
  valueType: 'string',
  column: { kind: 'uuid' },
  source: { kind: 'local' },
}

const DIGITS: Uint8Array = /* @__PURE__ */ new Uint8Array(/* @__PURE__ */ codesOf(HEX))

/** Any version passes, because a table keeps its old keys when it changes strategy. */
export function parseUuid(input: unknown): string {
  const text = typeof input === 'string' ? input.trim() : ''
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) return text.toLowerCase()
  throw invalidKey('a UUID: hexadecimal digits in groups of 8-4-4-4-12')
}

/** The 32 digits of a UUID that must be of `version`. */
export function digitsOf(key: unknown, version: number): string {
  const digits = parseUuid(key).replaceAll('-', '')
  if (digits[12] === `${version}` && /[89ab]/.test(digits.charAt(16))) return digits
  throw invalidKey(`a version ${version} UUID`)
}

export function hyphenate(digits: string): string {
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
}

export function blankUuid(): number[] {
  return codesOf(hyphenate('0'.repeat(32)))
}

function write16(codes: number[], at: number, value: number): void {
  codes[at] = DIGITS[(value >>> 12) & 15] as number
  codes[at + 1] = DIGITS[(value >>> 8) & 15] as number
  codes[at + 2] = DIGITS[(value >>> 4) & 15] as number
  codes[at + 3] = DIGITS[value & 15] as number
}

/** Writes the first 48 bits. */
export function writeHead(codes: number[], value: number): void {
  write16(codes, 0, value / 2 ** 32)
  write16(codes, 4, value >>> 16)
  write16(codes, 9, value)
}

/** Writes the version, 26 bits around the variant, and 48 random bits with those of `set` on. */
export function finishUuid(codes: number[], version: number, middle: number, set = 0): string {
  const word = randomWord()
  write16(codes, 14, (version << 12) | ((middle >>> 14) & 0xfff))
  write16(codes, 19, 0x8000 | (middle & 0x3fff))
  write16(codes, 24, randomWord() | set)
  write16(codes, 28, word >>> 16)
  write16(codes, 32, word)
  return textOf(codes)
}

/** The 26 bits that `finishUuid` took as `middle`. */
export function middleOf(digits: string): number {
  return (Number(`0x${digits.slice(13, 16)}`) << 14) | (Number(`0x${digits.slice(16, 20)}`) & 0x3fff)
}
