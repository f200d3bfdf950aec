import { Buffer } from 'node:buffer'
import { KeywrightError } from '@keywright/core'
import type { ExternalId } from '../handle.js'
import { EXTERNAL_ID_BYTES } from '../tables/key-maps.js'

/** Starts a stored id that is written as JSON: a tuple, or a string that a database could not hold as it is. */
export const ESCAPE = '\x1f'

/** PostgreSQL refuses NUL, UTF-8 replaces half of a surrogate pair, and some drivers drop a leading byte-order mark. */
const UNSTORABLE = /^\ufeff|[\0\p{Surrogate}]/u

/** The stored form of an external id. Different ids never share one. Throws `INVALID_KEY`. */
export function encodeExternalId(id: unknown): string {
  const isText = (part: unknown): boolean => typeof part === 'string' && part !== ''
  if (Array.isArray(id) ? id.length === 0 || ![...id].every(isText) : !isText(id)) {
    throw new KeywrightError(
      'INVALID_KEY',
      'An external id is a string that is not empty, or an array of them. Convert a number with String(id).',
    )
  }
  const plain = typeof id === 'string' && !id.startsWith(ESCAPE) && !UNSTORABLE.test(id)
  const stored = plain ? id : ESCAPE + JSON.stringify(id)
  const bytes = Buffer.byteLength(stored)
  if (bytes > EXTERNAL_ID_BYTES) {
    throw new KeywrightError(
      'INVALID_KEY',
      `An external id may take ${EXTERNAL_ID_BYTES} bytes of UTF-8, and this one takes ${bytes}. Map a SHA-256 digest of it instead.`,
    )
  }
  return stored
}

export function decodeExternalId(stored: string): ExternalId {
  return stored.startsWith(ESCAPE) ? JSON.parse(stored.slice(1)) : stored
}
