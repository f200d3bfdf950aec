import { hexToBytes } from '@noble/hashes/utils.js'
import { invalidOption } from '../options.js'

/** 32 random bytes, or their hex or base64. `undefined` is refused at run time, so `process.env.X` can be passed. */
export type Secret = Uint8Array | string | undefined

const SECRET_BYTES = 32
const MAX_SECRETS = 16
/** 32 random bytes have about 30 distinct values, and fewer than this less than once in 10^20. */
const MIN_DISTINCT_BYTES = 13
const REMEDY = 'Make one with "openssl rand -hex 32".'

function bytesOf(secret: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(secret)) return new Uint8Array(secret.buffer, secret.byteOffset, secret.byteLength)
  const text = typeof secret === 'string' ? secret.trim() : ''
  if (/^[\da-f]{64}$/i.test(text)) return hexToBytes(text)
  if (!/^[\w+/-]{43}=?$/.test(text)) return undefined
  return Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (char) => char.charCodeAt(0))
}

/** The secrets' bytes. A message names a secret only by its place. */
export function readSecrets(secrets: readonly Secret[]): Uint8Array[] {
  if (!Array.isArray(secrets) || secrets.length === 0 || secrets.length > MAX_SECRETS) {
    throw invalidOption(
      `publicId() needs secrets: a list of 1 to ${MAX_SECRETS}, the current one first. ${REMEDY}`,
    )
  }
  return Array.from(secrets, (secret, index) => {
    const bytes = bytesOf(secret)
    if (bytes?.length !== SECRET_BYTES) {
      const fault = secret ? 'is not 32 bytes, or their hex or base64' : 'is missing'
      throw invalidOption(`publicId(): secrets[${index}] ${fault}. ${REMEDY}`)
    }
    const isText = bytes.every((byte) => byte >= 0x20 && byte < 0x7f)
    if (isText || new Set(bytes).size < MIN_DISTINCT_BYTES) {
      throw invalidOption(`publicId(): secrets[${index}] is text or a pattern, not random bytes. ${REMEDY}`)
    }
    return bytes
  })
}
