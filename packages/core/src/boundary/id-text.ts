import { BASE32_LOWER, codesOf, textOf } from '../text/digits.js'

const DIGITS: Uint8Array = /* @__PURE__ */ new Uint8Array(/* @__PURE__ */ codesOf(BASE32_LOWER))

/**
 * Writes `bytes[start, end)` in base 32 into `codes` from `at` on, and returns all of `codes` as text.
 * Zero bits fill the last digit.
 */
export function writeBytes(
  codes: number[],
  at: number,
  bytes: Uint8Array,
  start: number,
  end: number,
): string {
  let next = at
  let held = 0
  let count = 0
  for (let index = start; index < end; index++) {
    held = (held << 8) | (bytes[index] as number)
    count += 3
    codes[next++] = DIGITS[(held >>> count) & 31] as number
    if (count >= 5) {
      count -= 5
      codes[next++] = DIGITS[(held >>> count) & 31] as number
    }
  }
  if (count > 0) codes[next] = DIGITS[(held << (5 - count)) & 31] as number
  return textOf(codes)
}

/** The bytes that lower-case base-32 `digits` spell, unless `writeBytes` would have spelt them otherwise. */
export function readBytes(digits: string): Uint8Array | undefined {
  const bytes = new Uint8Array(Math.floor((digits.length * 5) / 8))
  let next = 0
  let held = 0
  let count = 0
  for (const digit of digits) {
    held = (held << 5) | BASE32_LOWER.indexOf(digit)
    count += 5
    if (count >= 8) {
      count -= 8
      bytes[next++] = held >>> count
    }
  }
  return count < 5 && (held & ((1 << count) - 1)) === 0 ? bytes : undefined
}
