import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { orms } from '../../harness/selection.ts'
import { sized } from '../form.ts'
import { Postgres } from '../servers/postgres.ts'
import { Fleet } from '../workload/fleet.ts'
import { errorsIn, expectSound } from '../workload/tables.ts'

const MB = 1_000_000
const MOST_GROWTH = 2 * MB
const MINUTE_MS = 60_000

const inMb = (bytes: number) => (bytes / MB).toFixed(1)

describe('steady load', () => {
  it('leaves memory flat, but in a process that is made to leak', async () => {
    const { database } = await Postgres.primary()
    const member = { database, lanes: 1, pauseMs: sized(0, 700) }
    const fleet = await Fleet.start([
      ...orms.map((orm) => ({ orm, ...member })),
      { orm: 'drizzle', ...member, leakBytes: sized(1_600_000, 16_000) },
    ])
    // The first three samples are the warm-up, in which the ORMs and the compiler fill their caches.
    const samples: number[][] = []
    for (let sample = 0; sample < sized(6, 10); sample++) {
      await (sized(false, true) ? sleep(MINUTE_MS) : fleet.rounds(1))
      samples.push(await fleet.measure())
    }
    const history = await fleet.finish()
    const growth = [...orms, 'leaking'].map((name, at) => {
      const heaps = samples.map((sample) => sample[at]!)
      const grown = heaps.at(-1)! - heaps[2]!
      console.log(`${name} grew by ${inMb(grown)} MB from the third sample: ${heaps.map(inMb).join(' ')}`)
      return grown
    })
    await expectSound(history, database)
    expect(errorsIn(history)).toEqual([])
    expect(growth.pop()).toBeGreaterThan(MOST_GROWTH)
    expect(Math.max(...growth)).toBeLessThan(MOST_GROWTH)
  })
})
