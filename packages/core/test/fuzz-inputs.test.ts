// The parsers that fuzz.test.ts leaves out.

import * as keywright from '@keywright/core'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { anything, expectOurOutcomes, mutated, soup } from './fuzzing.ts'
import { codeOf } from './support.ts'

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
})
