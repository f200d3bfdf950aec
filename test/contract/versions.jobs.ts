import { setTimeout } from 'node:timers/promises'
import type { JobContext, Row } from '../harness/index.ts'
import { checkedPaths, Subject } from './versions-spec.ts'

export const INCREMENTS = 50
export const PROCESSES = 4

/**
 * Adds this worker's share of the increments to one row for each path, and counts its conflicts there.
 * All workers read before any writes for the first time, so every path meets some.
 */
export async function increment({ app, fixture, index, input, barrier }: JobContext<Record<string, Row>>) {
  const notes = new Subject(app, 'Note')
  const paths = fixture.paths(app.target)
  const share = Math.ceil((INCREMENTS - index) / PROCESSES)
  const conflicts: Record<string, number> = {}

  for (const [name, prepare] of Object.entries(checkedPaths(paths).updates)) {
    let failed = 0
    for (let done = 0; done < share; ) {
      const row = await notes.read(input[name]!)
      const write = await prepare(app, notes.entity, row)
      if (done + failed === 0) await barrier()
      try {
        await write({ hits: row.hits + 1 })
        done++
      } catch (error: any) {
        if (error.code !== 'STALE_VERSION' && error.code !== 'RETRY_TRANSACTION') throw error
        await setTimeout(Math.random() * Math.min(2 ** ++failed, 50))
      }
    }
    conflicts[name] = failed
  }

  await barrier()
  for (let done = 0; done < share; done++) {
    await app.kw.modify(notes.reference, notes.keyOf(input['kw.modify']!), (row: Row) => ({
      hits: row.hits + 1,
    }))
  }

  const row = await notes.read(input.unchecked!)
  const write = await Object.values(paths.uncheckedUpdates)[0]!(app, notes.entity, row)
  await barrier()
  await write({ hits: row.hits + 1 })
  return conflicts
}
