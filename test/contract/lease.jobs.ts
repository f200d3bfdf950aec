import { subscribe } from 'node:diagnostics_channel'
import type { JobContext } from '../harness/workers/child.ts'
import { insertAndRollBack, names } from './lease-spec.ts'

// Workers load this before they open their app, so it sees their first leases.
let leasedUntilMs = 0
subscribe('keywright:lease', (event: any) => {
  if (event.type === 'window') leasedUntilMs = Math.max(leasedUntilMs, event.end.getTime())
})

/** Asks a worker to move its clock on, and then to run one round and answer. */
export interface Order {
  readonly skipMs: number
}

/** Inserts into every table, a round for each order, until it is told to finish. Returns the number of rounds. */
export async function insertEverything({ app, index, barrier, send, receive, skipTime }: JobContext) {
  let rounds = 0
  const round = async () => {
    for (const name of names) await app.insert(name, { writer: index })
    rounds++
  }
  await barrier()
  await round()
  await barrier()
  send(leasedUntilMs)
  for (let order: Order | 'finish' = await receive(); order !== 'finish'; order = await receive()) {
    skipTime(order.skipMs)
    await round()
    await insertAndRollBack(app, names[(index + rounds) % names.length]!, 3)
    send('done')
  }
  for (let last = 0; last < 3; last++) await round()
  return rounds
}
