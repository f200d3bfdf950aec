import { BASE32_LOWER, codesOf } from '../text/digits.js'

const DIGITS: Uint8Array = /* @__PURE__ */ new Uint8Array(/* @__PURE__ */ codesOf(BASE32_LOWER))

/** Writes 20 bits as four digits. The generators' own writer stays fast by seeing only plain arrays. */
function write20(codes: Uint8Array, at: number, value: number): void {
  const digits = DIGITS
  codes[at] = digits[(value >>> 15) & 31] as number
  codes[at + 1] = digits[(value >>> 10) & 31] as number
  codes[at + 2] = digits[(value >>> 5) & 31] as number
  codes[at + 3] = digits[value & 31] as number
}

/** Writes `bytes[start, end)` in base 32 into `codes` from `at` on. Zero bits fill the last digit. */
export function writeBytes(
  codes: Uint8Array,
  at: number,
  bytes: Uint8Array,
  start: number,
  end: number,
): void {
  let next = at
  let index = start
  // Five bytes make eight digits.
  for (; index + 5 <= end; index += 5, next += 8) {
    const middle = bytes[index + 2] as number
    write20(
      codes,
      next,
      ((bytes[index] as number) << 12) | ((bytes[index + 1] as number) << 4) | (middle >>> 4),
    )
    write20(
      codes,
      next + 4,
      (middle << 16) | ((bytes[index + 3] as number) << 8) | (bytes[index + 4] as number),
    )
  }
  let held = 0
  let count = 0
  for (; index < end; index++) {
    held = (held << 8) | (bytes[index] as number)
    for (count += 8; count >= 5; count -= 5) codes[next++] = DIGITS[(held >>> (count - 5)) & 31] as number
  }
  if (count > 0) codes[next] = DIGITS[(held << (5 - count)) & 31] as number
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

export function digitsFor(bytes: number): number {
  return Math.ceil((bytes * 8) / 5)
}
