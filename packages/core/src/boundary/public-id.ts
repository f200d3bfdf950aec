import { invalidKey } from '../define.js'
import type { NotInferred } from '../not-inferred.js'
import { checkOptions, invalidOption } from '../options.js'
import { schemaOf } from '../schema.js'
import type { KeyOf, KeyValue, Strategy } from '../strategy.js'
import { BASE32_LOWER } from '../text/digits.js'
import { headOf } from '../text/prefix.js'
import type { Accepted, KeyCodec } from './codec.js'
import { integerEncoder, payloadEncoder } from './encoders.js'
import { digitsFor, readBytes } from './id-text.js'
import { type Composite, payloadOf } from './payload.js'
import { type Seal, sealOf } from './seal.js'
import { readSecrets, type Secret } from './secret.js'

export interface PublicIdOptions {
  /** Lower-case letters that name the entity. Ids of one prefix never decode under another. */
  readonly prefix: string
  /** The first one encodes, and all of them decode. */
  readonly secrets: readonly Secret[]
}

export interface PublicId<Key, Given = Accepted<Key>> extends KeyCodec<Key, Given> {
  encodeMany(keys: readonly Given[]): string[]
  /** Throws `INVALID_KEY` if any one is invalid. */
  decodeMany(texts: readonly unknown[]): Key[]
}

function listOf<T>(items: readonly T[]): readonly T[] {
  if (Array.isArray(items)) return items
  throw invalidKey('a list')
}

/**
 * Encrypts keys for the outside. One key always gives one id under one secret, and a guessed or altered id passes
 * once in 2^64 tries. It is no access control: whoever has an id can use it.
 */
export function publicId<Key extends KeyValue>(
  strategy: Strategy<Key>,
  options: PublicIdOptions,
): PublicId<NotInferred<Key>>
export function publicId<const Parts extends Composite>(
  parts: Parts,
  options: PublicIdOptions,
): PublicId<
  { -readonly [Name in keyof Parts]: KeyOf<Parts[Name]> },
  { [Name in keyof Parts]: Accepted<KeyOf<Parts[Name]>> }
>
export function publicId(
  declared: Strategy | Composite,
  options: PublicIdOptions,
): PublicId<unknown, unknown> {
  const payload = payloadOf(declared)
  checkOptions('publicId', options, ['prefix', 'secrets'])
  const head = headOf('publicId', options.prefix)
  if (!head)
    throw invalidOption("publicId() needs a prefix, which keeps one entity's ids from passing as another's.")
  const info = `keywright/public-id/1/${options.prefix}/${payload.form}`
  const seals = readSecrets(options.secrets).map((secret) => sealOf(secret, info))
  const current = seals[0] as Seal
  const tagged = head + BASE32_LOWER[current.tag]
  const maxDigits = digitsFor(payload.maxBytes + 8)
  // Without the u flag, no character outside ASCII matches a letter inside it.
  const pattern = new RegExp(`^${head}[${BASE32_LOWER}]{27,${1 + maxDigits}}$`, 'i')

  function decode(text: unknown): unknown {
    const digits = typeof text === 'string' && pattern.test(text) ? text.slice(head.length).toLowerCase() : ''
    const sealed = digits ? readBytes(digits.slice(1)) : undefined
    for (const seal of seals) {
      const opened = sealed && BASE32_LOWER[seal.tag] === digits[0] && seal.open(sealed)
      if (opened) return payload.read(opened)[0]
    }
    throw invalidKey(`an id that begins with "${head}", exactly as it was given out`)
  }

  const { encode, encodeMany } = payload.toInteger
    ? integerEncoder(tagged, current, payload.toInteger)
    : payloadEncoder(tagged, current, payload)
  return {
    encode,
    decode,
    encodeMany: (keys) => encodeMany(listOf(keys)),
    decodeMany: (texts) => Array.from(listOf(texts), decode),
    schema: schemaOf(decode),
  }
}
