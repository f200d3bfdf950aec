// The parsers that packages/core/test/fuzz.test.ts and test/offline leave out.
import fc from 'fast-check'
import * as keywright from 'keywright'
import { describe, expect, it } from 'vitest'
import { codeOf, seeded } from '../../packages/core/test/support.ts'
import { readSchema } from '../../packages/prisma/dist/generator/read-schema.js'

const soup = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((all) => all.join(''))
const mutated = (...texts: string[]) =>
  fc
    .tuple(fc.constantFrom(...texts), fc.nat(), fc.nat(2), fc.string({ unit: 'binary', maxLength: 2 }))
    .map(([text, any, dropped, added]) => {
      const at = any % (text.length + 1)
      return text.slice(0, at) + added + text.slice(at + dropped)
    })
const anything = fc.anything({ withBigInt: true, withDate: true, withNullPrototype: true, maxDepth: 1 })

/** Throws any error but ours. Both a value and a refusal must occur, or the inputs miss the parser. */
function expectOurOutcomes(inputs: fc.Arbitrary<unknown>, read: (input: any) => unknown, numRuns = 400) {
  const outcomes = new Set<string>()
  fc.assert(
    fc.property(inputs, (input) => void outcomes.add(codeOf(() => read(input)))),
    { ...seeded, numRuns },
  )
  expect(outcomes).toContain('no error')
  expect(outcomes.size).toBeGreaterThan(1)
}

describe('whatever the input, the outcome is a value or a KeywrightError', () => {
  const uuid = '0194c3a0-0000-4000-8000-000000000001'
  const secrets = [Uint8Array.from({ length: 32 }, (_, index) => index)]
  const ids = keywright.publicId(keywright.tsid(), { prefix: 'user', secrets })
  const body = keywright.boundary({ id: ids, items: [{ id: keywright.hilo() }] })

  it.each<[string, (input: any) => unknown, string]>([
    ['uuidv4', keywright.uuidv4().parse, uuid],
    ['hilo', keywright.hilo().parse, '9223372036854775807'],
    ['pooled numbers', keywright.pooled({ as: 'number' }).parse, '9007199254740991'],
    ['appId', keywright.appId().parse, '2147483647'],
    ['identity', keywright.identity().parse, '37'],
    ['a sound public id', ids.decode, ids.encode(5n)],
    ['a boundary', (input) => body.decode({ id: input, items: input }), ids.encode(5n)],
  ])('for the keys of %s', (_, read, sample) => {
    expectOurOutcomes(fc.oneof(mutated(sample), anything), read)
    for (const unit of ['1', ' ', 'a-'])
      expect(codeOf(() => read(`${unit.repeat(200_000)}!`))).not.toBe('no error')
  })

  it('for If-Match', () => expectOurOutcomes(mutated('W/"12"', '"2147483647"'), keywright.ifMatch))

  it('for any template, filled from any row', () => {
    const template = fc.oneof(
      mutated('{a}-{n:000}-{at:yyyyMMdd}', '{a}'),
      soup('{a}', '{n:0}', '{at:HH}', '{', '}', ':', '-', '{constructor}', '{__proto__}', '\\', '('),
    )
    const right = { a: 'x', n: 7, at: new Date(0) }
    const row = fc.oneof(fc.constant(right), fc.record({ a: anything, n: anything, at: anything }))
    expectOurOutcomes(fc.tuple(template, row), ([text, values]) => keywright.derived(text).of(values), 1500)
    for (const unit of ['{', '{a}', '{a:', 'x'])
      expect(codeOf(() => keywright.derived(unit.repeat(100_000)))).toBe('INVALID_OPTION')
  })

  it('for the doc comments of a Prisma schema', () => {
    const read = (documentation: string) => {
      const common = { kind: 'scalar', isList: false, isRequired: true, documentation }
      const field = /version/.test(documentation)
        ? { name: 'version', type: 'Int', isId: false, default: 1 }
        : { name: 'id', type: 'BigInt', isId: true, default: { name: 'dbgenerated', args: [] } }
      const fields = [{ ...common, ...field }]
      return readSchema([{ name: 'User', dbName: null, primaryKey: null, uniqueIndexes: [], fields }])
    }
    const comments = fc.oneof(
      mutated(
        '@key(hilo({ name: "a)" })) @brand("Id")',
        'Why.\n@key(use("a"))',
        '@version({ required: true })',
      ),
      soup('@key', '@version', '@brand', '@zod', '(', ')', 'tsid', '"', "'", '\\', '\n', '\r', ' ', '/'),
    )
    expectOurOutcomes(comments, read, 2000)
    for (const unit of ['(', '\\"', ' \n', '@a ']) {
      expect(codeOf(() => read(`@key(${unit.repeat(5000)}`))).toBe('INVALID_OPTION')
      expect(codeOf(() => read(`${unit.repeat(5000)}\n@key(tsid())`))).toBe('no error')
    }
  })
})
