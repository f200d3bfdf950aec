import * as keywright from '@keywright/core'
import { buildStrategy, parseStrategy } from '@keywright/core/internal'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { codeOf, seeded } from './support.ts'

const runs = { ...seeded, numRuns: 1000 }
const soup = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((all) => all.join(''))
const mutated = (text: string) =>
  fc
    .tuple(fc.nat(text.length), fc.nat(2), fc.string({ unit: 'binary', maxLength: 2 }))
    .map(([at, dropped, added]) => text.slice(0, at) + added + text.slice(at + dropped))

// `codeOf` passes on any error but ours, which fails the property.
describe('whatever the input, the outcome is a value or a KeywrightError', () => {
  const secrets = [Uint8Array.from({ length: 32 }, (_, index) => index)]
  const buckets = keywright.derived('{a}-{n:000}-{at:yyyyMMdd}')
  const readers: [string, (input: any) => unknown, string][] = [
    ...[
      'uuidv6',
      'uuidv7',
      'uuidv8({node:1})',
      'ulid',
      'typeid("a")',
      'tsid({node:1})',
      'snowflake({node:1})',
      'flake53({node:1})',
      'reverseTicks',
    ].map((text): any => {
      const ids = buildStrategy(parseStrategy(text)) as keywright.TimeStrategy
      return [
        text,
        (input: any) => [codeOf(() => ids.inspect(input)), ids.format(ids.parse(input))],
        ids.format(ids.range(new Date(2e12), new Date(2e12)).start),
      ]
    }),
    ['derived', buckets.parse, buckets.of({ a: 'É-x', n: 7, at: new Date(0) })],
    ['confirmation code', keywright.confirmationCode(keywright.hilo()).decode, '0000-15AB'],
    ['public id', keywright.publicId(buckets, { prefix: 'a', secrets }).decode, `a_${'0'.repeat(40)}`],
  ]

  it.each(readers)('for the keys of %s', (_, read, sample) => {
    const input = fc.oneof(
      mutated(sample),
      fc.anything({ withBigInt: true, withDate: true, withNullPrototype: true, maxDepth: 1 }),
    )
    fc.assert(
      fc.property(input, (value) => /^(no error|INVALID_KEY|UNSAFE_NUMBER)$/.test(codeOf(() => read(value)))),
      { ...runs, numRuns: 400 },
    )
    for (const unit of ['1', ' ', 'a-', '.'])
      expect(codeOf(() => read(`${unit.repeat(200_000)}!`))).toBe('INVALID_KEY')
  })

  it('for annotations', () => {
    const { literal } = fc.letrec((tie) => ({
      literal: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom<any>(
          0,
          1,
          12,
          41,
          600,
          -1,
          0.5,
          true,
          '',
          'time',
          'sequence',
          'string',
          'twitter',
          '{a}',
        ),
        fc.array(tie('literal'), { maxLength: 3 }),
        fc.dictionary(
          fc.constantFrom(
            'node',
            'nodes',
            'nodeBits',
            'layout',
            'fields',
            'epoch',
            'as',
            'size',
            'name',
            'namespace',
            'length',
          ),
          tie('literal'),
          { maxKeys: 2 },
        ),
      ),
    }))
    const name = fc.constantFrom(
      'tsid',
      'snowflake',
      'flake53',
      'uuidv8',
      'typeid',
      'hilo',
      'pooled',
      'partitioned',
      'derived',
      'derivedUuid',
      'use',
    )
    const call = fc
      .tuple(name, fc.array(literal, { maxLength: 2 }))
      .map(([called, args]) => `${called}(${JSON.stringify(args).slice(1, -1)})`)
    const text = fc.oneof(
      call,
      mutated('hilo({ blockSize: 500, name: "a" })'),
      soup('tsid', '(', ')', '{', '}', '[', ']', '"', ':', ',', '1', '\\'),
    )
    fc.assert(
      fc.property(text, (value) =>
        /^(no error|INVALID_OPTION)$/.test(codeOf(() => buildStrategy(parseStrategy(value)))),
      ),
      { ...runs, numRuns: 3000 },
    )
  })

  it('for templates, and one that is accepted reads its own keys back', () => {
    const template = soup(
      '{a}',
      '{b}',
      '{n:00}',
      '{at:yyyyMM}',
      '{at:MM}',
      '{',
      '}',
      '-',
      '-',
      ':',
      '_',
      '.',
      'x',
      'X',
      '1',
      '/',
    )
    const value = soup('x', 'X', '-', '.', ':', '1', '_')
    let accepted = 0
    fc.assert(
      fc.property(template, value, value, (text, a, b) => {
        if (codeOf(() => keywright.derived(text)) === 'INVALID_OPTION') return
        // A loose brace can make up a field that the row lacks.
        if (/\{(?!(a|b|n:00|at:yyyyMM)\})/.test(text)) return
        accepted++
        const ids = keywright.derived(text, { length: 512 })
        const row = { a: `${a}1`, b: `${b}x`, n: 7, at: new Date('2011-07-01') }
        expect(row).toMatchObject(ids.inspect(ids.of(row)))
      }),
      { ...runs, numRuns: 3000 },
    )
    expect(accepted).toBeGreaterThan(100)
  })
})
