import { createCipheriv, createHash, hkdfSync } from 'node:crypto'
import { readFileSync } from 'node:fs'
import {
  appId,
  derived,
  identity,
  localId,
  publicId,
  reverseTicks,
  tsid,
  typeid,
  ulid,
  uuidv7,
} from '@keywright/core'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { codeOf, oneEditFrom, seeded } from './support.ts'

const secretOf = (seed: unknown) => createHash('sha256').update(String(seed)).digest()
const secret = Buffer.from(Array.from({ length: 32 }, (_, index) => index))
const options = { prefix: 'user', secrets: [secret] }
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz'
const base32 = (value: bigint) =>
  [...value.toString(32).padStart(26, '0')].map((digit) => ALPHABET[Number.parseInt(digit, 32)]).join('')
const int64 = fc.bigInt(0n, 2n ** 64n - 1n)
const int128 = fc.bigInt(0n, 2n ** 128n - 1n)
const names = derived('{name}-x')

const kinds: [string, any, fc.Arbitrary<any>][] = [
  ['identity', identity(), fc.maxSafeNat()],
  ['tsid', tsid(), int64],
  ['tsid as string', tsid({ as: 'string' }), fc.oneof(int64, fc.bigInt(10n ** 12n, 10n ** 13n)).map(String)],
  ['uuid', uuidv7(), fc.uuid()],
  ['ulid', ulid(), int128.map((value) => base32(value).toUpperCase())],
  ['typeid', typeid('a_b'), int128.map((value) => `a_b_${base32(value)}`)],
  ['text', names, fc.string().map((name) => names.of({ name }))],
  [
    'named parts',
    { localId: localId(), appId: appId() },
    fc.record({ appId: fc.nat(), localId: fc.nat() }, { noNullPrototype: true }),
  ],
  ['listed parts', [names, tsid(), uuidv7()], fc.tuple(fc.constant('ada-x'), int64, fc.uuid())],
]

describe.each(kinds)('public ids of %s', (_, declared, keys) => {
  const ids = publicId(declared, options)

  it('round-trip, singly and in batches, in either case', () => {
    const sample = fc.sample(keys, seeded)
    const texts = ids.encodeMany(sample)
    expect(texts).toEqual(sample.map(ids.encode))
    expect(ids.decodeMany(texts)).toEqual(sample)
    expect(ids.decode(texts[0]!.toUpperCase())).toEqual(sample[0])
  })

  it('refuse every one-character change', () => {
    const text = ids.encode(fc.sample(keys, seeded)[0])
    const passed = [...oneEditFrom(text, `${ALPHABET}ilo_ `)].filter(
      (edit) => codeOf(() => ids.decode(edit)) !== 'INVALID_KEY',
    )
    expect(passed).toEqual([])
  })

  it("refuse another entity's id, also under the right prefix", () => {
    const text = publicId(declared, { ...options, prefix: 'post' }).encode(fc.sample(keys, seeded)[0])
    for (const other of [text, text.replace('post', 'user')])
      expect(codeOf(() => ids.decode(other))).toBe('INVALID_KEY')
  })
})

describe('the format', () => {
  /** The documented steps, with none of the product's code. */
  function reference(form: string, hex: string) {
    const keys = Buffer.from(hkdfSync('sha256', secret, '', `keywright/public-id/1/user/${form}`, 33))
    const payload = Buffer.from(hex, 'hex')
    const sealed =
      payload.length === 8
        ? createCipheriv('aes-256-ecb', keys.subarray(0, 32), null).update(
            Buffer.concat([payload, Buffer.alloc(8)]),
          )
        : createCipheriv('id-aes256-wrap', keys.subarray(0, 32), Buffer.alloc(8, 0xa6)).update(payload)
    const groups = [...sealed]
      .map((byte) => byte.toString(2).padStart(8, '0'))
      .join('')
      .match(/.{1,5}/g)!
    return `user_${ALPHABET[keys[32]! & 31]}${groups.map((bits) => ALPHABET[Number.parseInt(bits.padEnd(5, '0'), 2)]).join('')}`
  }

  it.each<[any, any, string, string]>([
    [identity(), 1, '64', '0000000000000001'],
    [tsid(), 392311864492347219n, '64', '0571c58fec3ccf53'],
    [uuidv7(), '017f22e2-79b0-7cc3-98c4-dc0c0c07398f', '128', '017f22e279b07cc398c4dc0c0c07398f'],
    [
      { id: localId(), appId: appId() },
      { appId: 37, id: 5 },
      'appId:64,id:64',
      '00000000000000250000000000000005',
    ],
    [names, 'ada-x', 'text', '00056164612d7800'],
  ])('of vector %# is as documented', (declared, key, form, hex) => {
    const text = publicId(declared, options).encode(key)
    expect(text).toBe(reference(form, hex))
    expect(readFileSync(new URL('../../../docs/public-ids.md', import.meta.url), 'utf8')).toContain(
      `| \`${form}\` | \`${hex}\` | \`${text}\` |`,
    )
  })

  it('stays the same when a column is widened or changes its JavaScript type', () => {
    const text = publicId(identity(), options).encode(7)
    expect([
      publicId(tsid(), options).encode('7'),
      publicId(identity({ as: 'bigint' }), options).encode(7n),
    ]).toEqual([text, text])
  })

  it('never rounds a key, or encodes a missing one', () => {
    const [narrow, wide] = [publicId(identity(), options), publicId(tsid(), options)]
    expect(codeOf(() => narrow.decode(wide.encode(2n ** 60n)))).toBe('INVALID_KEY')
    expect(codeOf(() => narrow.encode(2 ** 60))).toBe('UNSAFE_NUMBER')
    for (const key of [-1n, 2n ** 64n, undefined, '', 0.5])
      expect(codeOf(() => wide.encodeMany([1n, key as any]))).toBe('INVALID_KEY')
    expect(codeOf(() => publicId({ a: appId(), b: reverseTicks() }, options).encode({ a: 1 } as any))).toBe(
      'INVALID_KEY',
    )
  })

  it('has a Standard Schema', () => {
    const ids = publicId(tsid(), options)
    expect(ids.schema['~standard'].validate(ids.encode(5n))).toEqual({ value: 5n })
    expect(ids.schema['~standard'].validate('5')).toHaveProperty('issues')
  })
})

describe('secrets', () => {
  const using = (...secrets: any[]) => publicId(tsid(), { prefix: 'user', secrets })

  it('rotate while old ids decode, also when two share a tag', () => {
    const old = using(secret).encode(5n)
    const others = Array.from({ length: 200 }, (_, seed) => secretOf(seed))
    const twin = others.find((other) => using(other).encode(5n)[5] === old[5])!
    for (const current of [others[0], twin]) {
      expect(using(current, secret).decode(old)).toBe(5n)
      expect(using(current, secret).encode(5n)).toBe(using(current).encode(5n))
      expect(codeOf(() => using(current).decode(old))).toBe('INVALID_KEY')
    }
  })

  it('mean the same as bytes, hex or base64', () => {
    const bytes = secretOf('spelling')
    const spellings = [
      bytes.toString('hex').toUpperCase(),
      `${bytes.toString('base64')}\r\n`,
      bytes.toString('base64url'),
    ]
    expect(new Set([bytes, ...spellings].map((each) => using(each).encode(5n))).size).toBe(1)
  })

  it('are refused when weak or missing, and never shown', () => {
    const phrase = 'the quick brown fox jumps over a'
    for (const weak of [
      undefined,
      '',
      phrase,
      Buffer.from(phrase),
      Buffer.alloc(32),
      'deadbeef'.repeat(8),
      secret.subarray(1),
    ]) {
      expect(codeOf(() => using(secret, weak))).toBe('INVALID_OPTION')
    }
    expect(codeOf(() => using())).toBe('INVALID_OPTION')
    expect(() => using(secret, phrase)).toThrow(/^(?!.*quick).*secrets\[1\]/)
    expect(codeOf(() => publicId(tsid(), { ...options, prefix: '' }))).toBe('INVALID_OPTION')
  })
})
