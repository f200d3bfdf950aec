import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { createTables, fleetTargets, killAll, startWorkers, type Target } from '../harness/index.ts'
import { names, spec } from './lease-spec.ts'

const HOUR_MS = 3_600_000
const SKEWS = [HOUR_MS, -HOUR_MS, 0, 1500, -1500, HOUR_MS / 2, -HOUR_MS / 2, 0]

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
    for (const { worker } of stopped) worker.stop()
    for (const worker of workers) worker.send('go on')
    await sleep(50)
    await killAll(killed.map(({ worker }) => worker))
    await sleep(Math.max(...stopped.map(({ untilMs }) => untilMs)) + 100 - Date.now())
    for (const { worker } of stopped) worker.continue()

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

// A fleet spends most of its time waiting for leases to end, so two run side by side.
const lanes: Promise<unknown>[] = [Promise.resolve(), Promise.resolve()]
function inLane(work: () => Promise<void>) {
  const done = lanes.shift()!.then(work)
  lanes.push(done.catch(() => {}))
  return done
}

describe('eight processes with skewed clocks, two stopped past their leases and two killed', () => {
  for (const target of fleetTargets) {
    it.concurrent(`insert with every strategy on ${target.name}`, { timeout: 400_000 }, () =>
      inLane(() => runFleet(target)),
    )
  }
})
