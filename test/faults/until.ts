import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'

/** Only there to turn a hang into a message. */
const LIMIT_MS = 240_000

/** Polls until `condition` holds. `explain` says what is known if it never does. */
export async function until(condition: () => unknown, explain: () => unknown = () => ''): Promise<void> {
  const deadline = Date.now() + LIMIT_MS
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting. ${inspect(explain())}`)
    await sleep(50)
  }
}
