import { tsid, uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { fleetTargets, runWorkers } from '../harness/index.ts'
import { importsSpec as spec } from './imports-schema.ts'

const IDS = 2000
const WORKERS = 8

describe.each(fleetTargets)('eight importers on $name', (target) => {
  it('agree on every key and version, where looking up before inserting makes eight rows', async () => {
    const { app, database, stop } = await target.start(spec)
    onTestFinished(stop)
    const shipment = uuidv7().next()
    const results = await runWorkers<{ mappings: [string, bigint, boolean][]; appended: [string, number][] }>(
      {
        count: WORKERS,
        target,
        database,
        spec,
        module: new URL('./imports.jobs.ts', import.meta.url),
        job: 'importAll',
        input: { ids: IDS, shipment },
      },
    )

    const ids = Array.from({ length: IDS }, (_, at) => `LGCY-${at}`)
    const stored: { key: bigint; created: boolean }[] = await app.kw.keyMap('fleet', tsid()).resolveMany(ids)
    expect(stored.filter(({ created }) => created)).toEqual([])
    expect(new Set(stored.map(({ key }) => key)).size).toBe(IDS)
    for (const { mappings } of results) {
      const keys = new Map(mappings.map(([id, key]) => [id, key]))
      expect(ids.filter((id, at) => keys.get(id) !== stored[at]!.key)).toEqual([])
    }
    const creations = results.flatMap(({ mappings }) =>
      mappings.flatMap(([id, , created]) => (created ? [id] : [])),
    )
    expect(creations.sort()).toEqual(ids.toSorted())

    const acknowledged = results.flatMap(({ appended }) => appended).sort((a, b) => a[1] - b[1])
    const history = await app.kw.revisions(app.entity('Shipment')).history(shipment)
    expect(history.map((row: any) => [row.route, row.version])).toEqual(acknowledged)
    expect(acknowledged.map(([, version]) => version)).toEqual(
      Array.from({ length: WORKERS * 12 }, (_, at) => at + 1),
    )

    expect(await app.find('Ticket')).toHaveLength(WORKERS)
  }, 300_000)
})
