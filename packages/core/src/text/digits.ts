export const HEX = '0123456789abcdef'
/** Crockford's base 32. */
export const BASE32 = '0123456789ABCDEFGHJKMNPQRSTVWXYZ'
export const BASE32_LOWER = '0123456789abcdefghjkmnpqrstvwxyz'

/** Generators rewrite an array of character codes in place, and make one flat string of it. */
export function codesOf(text: string): number[] {
  const codes: number[] = []
  for (let index = 0; index < text.length; index++) codes.push(text.charCodeAt(index))
  return codes
}

export function textOf(codes: number[]): string {
  return String.fromCharCode.apply(null, codes)
}

/** The number that `text` spells in base 32. Every character must be in `alphabet`. */
export function readDigits(text: string, alphabet: string): bigint {
  let value = 0n
  for (const digit of text) value = value * 32n + BigInt(alphabet.indexOf(digit))
  return value
}

export function toBase32(value: bigint, length: number, alphabet: string): string {
  let text = ''
  for (const digit of value.toString(32).padStart(length, '0')) text += alphabet[Number.parseInt(digit, 32)]
  return text
}

/** Base 32 as people paste or type it, in its canonical spelling. Anything but ASCII gives `''`. */
export function tidyBase32(input: unknown): string {
  const text = typeof input === 'string' ? input.trim() : ''
  return /^\w{1,64}$/.test(text) ? text.toUpperCase().replace(/O/g, '0').replace(/[IL]/g, '1') : ''
}
