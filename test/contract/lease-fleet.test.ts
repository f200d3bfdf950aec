import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import {
  createTables,
  fleetTargets,
  killAll,
  startWorkers,
  type Target,
  type Worker,
} from '../harness/index.ts'
import type { Order } from './lease.jobs.ts'
import { names, spec } from './lease-spec.ts'

const HOUR_MS = 3_600_000
const SKEWS = [HOUR_MS, -HOUR_MS, 0, 1500, -1500, HOUR_MS / 2, -HOUR_MS / 2, 0]

/** Orders a round after each skip of the worker's clock, and waits for them all. */
async function runRounds(worker: Worker, skipsMs: readonly number[]) {
  for (const skipMs of skipsMs) worker.send({ skipMs } satisfies Order)
  for (const _ of skipsMs) await worker.receive()
}

/** Kills a worker that has finished one round and has many to go. */
async function killAtWork(worker: Worker) {
  for (let round = 0; round < 100; round++) worker.send({ skipMs: 0 } satisfies Order)
  await worker.receive()
  await worker.kill()
}

async function runFleet(target: Target) {
  const database = await createTables(target.kind, spec)
  const workers = await startWorkers<number>({
    count: 8,
    target,
    database,
    spec,
    module: new URL('./lease.jobs.ts', import.meta.url),
    job: 'insertEverything',
    options: (index) => ({ poolSize: 2, runtime: { skewMs: SKEWS[index] } }),
  })
  try {
    const leases = await Promise.all(
      workers.map(async (worker, index) => ({ worker, index, untilMs: (await worker.receive()) as number })),
    )
    leases.sort((first, second) => first.untilMs - second.untilMs)
    const [stopped, killed] = [leases.slice(0, 2), leases.slice(2, 4)]
    const running = leases.slice(4)
    const leasesEndMs = Math.max(...stopped.map(({ untilMs }) => untilMs)) + 100
    const leftMs = () => Math.max(0, leasesEndMs - Date.now())
    const skipMs = leftMs()
    for (const { worker } of stopped) worker.stop()

    // The clocks of the others pass the end of those leases in three steps, and two die at work meanwhile.
    const work = Promise.all([
      ...running.map(({ worker }) => runRounds(worker, [0, skipMs / 2, skipMs / 2])),
      ...killed.map(({ worker }) => killAtWork(worker)),
    ])
    // A process can be stopped while it holds a lock. The others then go on only once it does.
    await Promise.race([work, sleep(leftMs(), undefined, { ref: false })])
    const wakings = stopped.map(({ worker }) => runRounds(worker, [skipMs, 0]))
    for (const { worker } of stopped) worker.continue()
    await Promise.all([work, ...wakings])

    const survivors = leases.filter((lease) => !killed.includes(lease))
    for (const { worker } of survivors) worker.send('finish')
    // A duplicate breaks a primary key, and so fails its worker; an overwritten row is missing below.
    const rounds = await Promise.all(survivors.map(({ worker }) => worker.result))
    for (const name of names) {
      const rows = await database.query(`select writer from ${database.dialect.quote(name.toLowerCase())}`)
      const written = (index: number) => rows.filter((row) => row.writer === index).length
      expect(
        survivors.map(({ index }) => written(index)),
        name,
      ).toEqual(rounds)
      for (const { index } of killed) expect(written(index)).toBeGreaterThan(0)
    }
  } finally {
    await killAll(workers)
    await database.drop()
  }
}

describe('eight processes with skewed clocks, two stopped past their leases and two killed', () => {
  for (const target of fleetTargets) {
    it(`insert by every strategy with ${target.name}`, () => runFleet(target))
  }
})
