import { tsid } from 'keywright'
import type { JobContext, OpenApp, Steps } from '../harness/index.ts'

class Rollback extends Error {}

/** Runs a transaction until it commits, as a user must; the first `rollbacks` tries undo their work. */
async function commit<T>(app: OpenApp, steps: Steps<T>, rollbacks = 0): Promise<T> {
  for (let left = rollbacks; ; ) {
    try {
      return await app.inTransaction(function* (tx, kw) {
        const result = yield* steps(tx, kw)
        if (left-- > 0) throw new Rollback()
        return result
      })
    } catch (error: any) {
      if (!(error instanceof Rollback) && error.code !== 'RETRY_TRANSACTION') throw error
    }
  }
}

/** Visits every id once, in an order of the worker's own. The step is a prime that does not divide `count`. */
function walk(count: number, worker: number): string[] {
  const step = [1, 3, 7, 11, 13, 1999, 1997, 997][worker]!
  return Array.from({ length: count }, (_, at) => `LGCY-${(at * step + worker * 250) % count}`)
}

export async function importAll({
  app,
  index,
  input,
  barrier,
}: JobContext<{ ids: number; shipment: string }>) {
  const ids = walk(input.ids, index)
  const mappings: [id: string, key: bigint, created: boolean][] = []
  await barrier()
  for (let start = 0; start < ids.length; start += 50) {
    const batch = ids.slice(start, start + 50)
    // One rollback for every four commits is a fifth of all transactions.
    const rollbacks = (start / 50 + index) % 4 === 0 ? 1 : 0
    const resolved = await commit(
      app,
      function* (tx, kw) {
        const map = kw.keyMap('fleet', tsid())
        const many = yield map.resolveMany(batch.slice(0, -1), { tx })
        return [...many, yield map.resolve(batch.at(-1), { tx })]
      },
      rollbacks,
    )
    for (const [at, { key, created }] of resolved.entries()) mappings.push([batch[at]!, key, created])
  }

  await barrier()
  const entity = app.entity('Shipment')
  const row = (route: string) => ({ id: input.shipment, route })
  const appended: [route: string, version: number][] = []
  for (let round = 0; round < 3; round++) {
    const [alone, inside, first, second] = ['a', 'b', 'c', 'd'].map(
      (part) => `${index}.${round}.${part}`,
    ) as [string, string, string, string]
    appended.push([alone, (await app.kw.revisions(entity).append(row(alone))).version])
    const committed = await commit(
      app,
      function* (tx, kw) {
        return yield kw.revisions(entity).append(row(inside), { tx })
      },
      round % 2,
    )
    appended.push([inside, committed.version])
    const bulk = await app.kw.revisions(entity).appendMany([row(first), row(second)])
    appended.push([first, bulk[0].version], [second, bulk[1].version])
  }

  // The same import without a key map: everyone looks the record up before anyone inserts it.
  const seen = await app.find('Ticket', { note: 'LGCY-A' })
  await barrier()
  if (seen.length === 0) await app.insert('Ticket', { note: 'LGCY-A' })
  return { mappings, appended }
}
