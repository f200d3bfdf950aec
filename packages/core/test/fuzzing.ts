import fc from 'fast-check'
import { expect } from 'vitest'
import { codeOf, seeded } from './support.ts'

export const soup = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((all) => all.join(''))
export const mutated = (...texts: string[]) =>
  fc
    .tuple(fc.constantFrom(...texts), fc.nat(), fc.nat(2), fc.string({ unit: 'binary', maxLength: 2 }))
    .map(([text, any, dropped, added]) => {
      const at = any % (text.length + 1)
      return text.slice(0, at) + added + text.slice(at + dropped)
    })
export const anything = fc.anything({
  withBigInt: true,
  withDate: true,
  withNullPrototype: true,
  maxDepth: 1,
})

/** Throws any error but ours. Both a value and a refusal must occur, or the inputs miss the parser. */
export function expectOurOutcomes(
  inputs: fc.Arbitrary<unknown>,
  read: (input: any) => unknown,
  numRuns = 400,
) {
  const outcomes = new Set<string>()
  fc.assert(
    fc.property(inputs, (input) => void outcomes.add(codeOf(() => read(input)))),
    { ...seeded, numRuns },
  )
  expect(outcomes).toContain('no error')
  expect(outcomes.size).toBeGreaterThan(1)
}
