import { cuid2, nanoid, resetAfterSnapshot } from '@keywright/core'
import { buildStrategy, parseStrategy } from '@keywright/core/internal'
import { isCuid } from '@paralleldrive/cuid2'
import { describe, expect, it, vi } from 'vitest'

const code = (expected: string) => expect.objectContaining({ code: expected })
const many = (next: () => string) => Array.from({ length: 300 }, next)

describe('cuid2 and nanoid', () => {
  it.each([
    ['cuid2', /^[a-z][a-z\d]{23}$/],
    ['cuid2({ length: 10 })', /^[a-z][a-z\d]{9}$/],
    ['nanoid', /^[\w-]{21}$/],
    ['nanoid({ size: 30, alphabet: "]^-\\\\a" })', /^[\]^\\a-]{30}$/],
  ])('%s makes different keys of its format, and reads them back', (text, format) => {
    const { next, parse } = buildStrategy(parseStrategy(text))
    const keys = many(next as () => string)
    expect(keys.filter((key) => !format.test(key))).toEqual([])
    expect(new Set(keys.map(parse))).toEqual(new Set(keys))
    expect(new Set(keys).size).toBe(keys.length)
  })

  it("makes CUID2s that their makers' library accepts", () => {
    expect(many(cuid2().next).every((key) => isCuid(key))).toBe(true)
  })

  it('never reads one key as another', () => {
    const [cuid, nano] = ['tz4a98xxat96iws9zmbrgj3a', 'V1StGXR8_Z5jdHi6B-myT']
    expect([cuid2().parse(cuid), nanoid().parse(nano)]).toEqual([cuid, nano])
    for (const input of [cuid.toUpperCase(), ` ${cuid}`, `1${cuid.slice(1)}`, cuid.slice(1), null])
      expect(() => cuid2().parse(input)).toThrow(code('INVALID_KEY'))
    for (const input of [`${nano} `, nano.replace('_', '.'), nano.slice(1), 1])
      expect(() => nanoid().parse(input)).toThrow(code('INVALID_KEY'))
  })

  it.each([
    'cuid2({ length: 33 })',
    'cuid2({ size: 10 })',
    'nanoid({ size: 1 })',
    'nanoid({ alphabet: "a" })',
    'nanoid({ alphabet: "aab" })',
    'nanoid({ alphabet: "a b" })',
    'nanoid({ alphabet: "aé" })',
    'nanoid(10)',
  ])('refuses %s', (text) => {
    expect(() => buildStrategy(parseStrategy(text))).toThrow(code('INVALID_OPTION'))
  })

  it.each([cuid2(), nanoid()])('$name draws new random bits after a snapshot', ({ next }) => {
    next()
    resetAfterSnapshot()
    const draw = vi.spyOn(crypto, 'getRandomValues')
    next()
    expect(draw).toHaveBeenCalled()
    draw.mockRestore()
  })
})
