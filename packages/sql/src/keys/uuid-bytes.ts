import { Buffer } from 'node:buffer'
import { hyphenate, isBytes } from '@keywright/core/internal'

/** A UUID's 32 digits in lower case, from its text or its 16 bytes; `undefined` for anything else. */
function digitsOf(value: unknown): string | undefined {
  const text = isBytes(value) ? Buffer.from(value).toString('hex') : String(value)
  const digits = text.trim().replaceAll('-', '').toLowerCase()
  return /^[\da-f]{32}$/.test(digits) ? digits : undefined
}

/** What a `binary(16)` column holds for a UUID, if the value is one. */
export function uuidBytes(value: unknown): Uint8Array | undefined {
  const digits = digitsOf(value)
  return digits === undefined ? undefined : Buffer.from(digits, 'hex')
}

/** The canonical text of what such a column gave, as bytes or in hexadecimal. */
export function uuidText(value: unknown): string | undefined {
  const digits = digitsOf(value)
  return digits === undefined ? undefined : hyphenate(digits)
}
