import { subscribe } from 'node:diagnostics_channel'
import { setTimeout as sleep } from 'node:timers/promises'
import type { JobContext } from '../harness/workers/child.ts'
import { insertAndRollBack, names } from './lease-spec.ts'

// Workers load this before they open their app, so it sees their first leases.
let leasedUntilMs = 0
subscribe('keywright:lease', (event: any) => {
  if (event.type === 'window') leasedUntilMs = Math.max(leasedUntilMs, event.end.getTime())
})

/** Inserts into every table, round after round, until it is told to finish. Returns the number of rounds. */
export async function insertEverything({ app, index, barrier, send, receive }: JobContext) {
  let rounds = 0
  const round = async () => {
    for (const name of names) await app.insert(name, { writer: index })
    rounds++
  }
  await barrier()
  await round()
  await barrier()
  send(leasedUntilMs)
  await receive()
  let finishing = false
  void receive().then(() => {
    finishing = true
  })
  while (!finishing) {
    await round()
    await insertAndRollBack(app, names[(index + rounds) % names.length]!, 3)
    await sleep(1000)
  }
  for (let last = 0; last < 3; last++) await round()
  return rounds
}
