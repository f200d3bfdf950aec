import { boundary, confirmationCode, hilo, identity, publicId, tsid, uuidv7 } from '@keywright/core'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { codeOf, oneEditFrom, seeded } from './support.ts'

describe('boundary', () => {
  const userId = publicId(identity(), {
    prefix: 'user',
    secrets: [Uint8Array.from({ length: 32 }, (_, at) => at)],
  })
  const user = boundary({ id: userId })
  const post = boundary({
    id: tsid(),
    author: user,
    likedBy: [userId],
    replies: [{ id: tsid(), author: user.shape }],
  })

  it('maps nested objects and lists both ways, and leaves the rest and its input alone', () => {
    const row = {
      id: 32n,
      at: new Date(0),
      author: { id: 1, name: 'Ada' },
      likedBy: [1],
      replies: [{ id: 1n, author: null }],
    }
    const copy = structuredClone(row)
    const ada = userId.encode(1)
    const sent = post.encode(row)
    expect(sent).toStrictEqual({
      id: '0000000000010',
      at: new Date(0),
      author: { id: ada, name: 'Ada' },
      likedBy: [ada],
      replies: [{ id: '0000000000001', author: null }],
    })
    expect([post.decode(sent), row]).toStrictEqual([copy, copy])
    expect(post.encode({})).toStrictEqual({})
    expect(boundary([user.shape]).encode([{ id: 1 }])).toEqual([{ id: ada }])
    expect('toJSON' in BigInt.prototype).toBe(false)
  })

  it('names the field that is wrong, and lets no raw key or filter through', () => {
    expect(() => post.decode({ replies: [{ author: { id: 1 } }] })).toThrow(
      /^replies\[\]\.author\.id: Invalid key/,
    )
    for (const body of [
      { author: 1 },
      { author: [{ id: 1 }] },
      { likedBy: { 0: 1 } },
      { id: { gt: 0 } },
      'text',
    ]) {
      expect(codeOf(() => post.decode(body))).toBe('INVALID_KEY')
    }
  })

  it("keeps hidden what an entity's toJSON hides", () => {
    class User {
      id = 1
      password = 'hidden'
      toJSON() {
        return { id: this.id }
      }
    }
    expect(user.encode(new User())).toEqual({ id: userId.encode(1) })
  })

  it('refuses a wrong shape at once', () => {
    const loop: any = {}
    loop.self = loop
    for (const shape of [{ id: tsid }, { id: undefined }, [], [userId, userId], loop])
      expect(codeOf(() => boundary(shape))).toBe('INVALID_OPTION')
  })
})

describe('confirmationCode', () => {
  const codes = confirmationCode(hilo())
  const keys = fc.oneof(fc.bigInt(0n, 10n ** 6n), fc.bigInt(0n, 2n ** 63n - 1n))

  it('round-trips however it is typed', () => {
    fc.assert(
      fc.property(keys, (key) => {
        const code = codes.encode(key)
        expect(code).toMatch(/^\w{4}(-\w{4}){1,3}$/)
        const typed = [
          code,
          code.replaceAll('-', ''),
          ` ${code.toLowerCase().replaceAll('-', ' – ')}\n`,
          code.replaceAll('0', 'O').replace('1', 'l').replace('1', 'I'),
        ]
        expect(typed.map(codes.decode)).toEqual([key, key, key, key])
      }),
      seeded,
    )
  })

  it('catches every one-character change and every swap', () => {
    for (const key of [0n, ...fc.sample(keys, { ...seeded, numRuns: 8 })]) {
      const text = codes.encode(key).replaceAll('-', '')
      const swaps = [...text].flatMap((a, i) =>
        [...text].flatMap((b, j) => (i < j && a !== b ? [[...text].with(i, b).with(j, a).join('')] : [])),
      )
      const edits = [...oneEditFrom(text, '0123456789ABCDEFGHJKMNPQRSTVWXYZU'), ...swaps]
      expect(edits.filter((edit) => codeOf(() => codes.decode(edit)) !== 'INVALID_KEY')).toEqual([])
    }
  })

  it('keeps its format', () => {
    expect([0n, 1234567n, 392311864492347219n].map(codes.encode)).toEqual([
      '0000-000M',
      '0015-NM76',
      '000A-WE5H-ZP3S-KTKT',
    ])
  })

  it('needs integer keys', () => {
    expect(codeOf(() => confirmationCode(uuidv7()))).toBe('INVALID_OPTION')
  })
})
