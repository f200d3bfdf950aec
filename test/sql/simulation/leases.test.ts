import * as product from '@keywright/sql/internal'
import { describe, expect, it, vi } from 'vitest'
import { mutants, mutate } from './mutants.ts'
import { simulate } from './scenario.ts'

const SEEDS = 1000
const BATCH = 250
const replayed = process.env.KEYWRIGHT_TEST_SEED

// With so few nodes, many of the simulated processes would warn that their keys are ahead.
vi.spyOn(process, 'emitWarning').mockImplementation(() => {})

describe('the lease code under clock jumps, pauses, lost replies, crashes and rollbacks', () => {
  if (replayed) {
    it(`keeps its promises with seed ${replayed}`, async () => {
      const { violations, trace } = await simulate(product, Number(replayed))
      expect(violations, trace.join('\n')).toEqual([])
    })
    return
  }

  it.each(Array.from({ length: SEEDS / BATCH }, (_, at) => at * BATCH))(
    `gives no duplicate and no hang with the ${BATCH} seeds from %i`,
    async (first) => {
      const events = new Set<string>()
      for (let seed = first; seed < first + BATCH; seed++) {
        const outcome = await simulate(product, seed)
        expect(outcome.violations, `Replay with KEYWRIGHT_TEST_SEED=${seed}`).toEqual([])
        expect(outcome.trace.length).toBeGreaterThan(20)
        for (const event of outcome.events) events.add(event)
        // Lets the test runner's own timers and messages through.
        await new Promise(setImmediate)
      }
      expect([...events].sort()).toEqual([
        'clock jump',
        'close',
        'commit',
        'crash',
        'database clock jump',
        'exhausted',
        'pause',
        'rollback',
      ])
    },
  )

  it.each(Object.keys(mutants))('catches %s, and replays the failure from its seed', async (name) => {
    const mutant = await mutate(name)
    for (let seed = 0; seed < SEEDS; seed++) {
      const outcome = await simulate(mutant, seed)
      if (!outcome.violations.some((violation) => violation.startsWith('duplicate'))) continue
      expect(await simulate(mutant, seed)).toEqual(outcome)
      expect((await simulate(product, seed)).violations).toEqual([])
      return
    }
    expect.fail(`No seed shows a duplicate with ${name}.`)
  })
})
