import { setTimeout as sleep } from 'node:timers/promises'
import type { MigrationConnection } from '../../connection.js'
import { atomicExecutor, executeAll, type StepExecutor } from '../executor.js'
import { DEFAULT_LOCK_TIMEOUT_MS, type Pace } from '../online.js'
import { CONTENTION, codeOf, lockedBy, takeLocks } from './locks.js'
import { useSettings } from './settings.js'

/** How long the server tries for the locks before the user is told: soon at first, and then every few seconds. */
const FIRST_REPORT_MS = 500
const REPORT_EVERY_MS = 5000

/** Runs a change in one transaction, and starts that again for as long as another one holds a lock that it needs. */
export function lockingExecutor(connection: MigrationConnection, pace: Pace): StepExecutor {
  const { lockTimeoutMs = DEFAULT_LOCK_TIMEOUT_MS } = pace
  // Each statement has to see what was committed before its locks were granted, whatever the role's default is.
  const executor = atomicExecutor(connection, () =>
    connection.execute('begin isolation level read committed'),
  )
  return {
    ...executor,
    async enclose(work, plan) {
      const relations = lockedBy(plan?.steps ?? [])
      for (let triesForMs = FIRST_REPORT_MS; ; triesForMs = REPORT_EVERY_MS) {
        const locks = takeLocks(relations, triesForMs, 'Waiting for a lock%.')
        let isLocked = false
        try {
          return await executor.enclose(async () => {
            await executeAll(connection, [useSettings(lockTimeoutMs, 'transaction'), locks])
            isLocked = true
            return work()
          })
        } catch (error) {
          // The runner wraps the error of a step.
          const { message, cause } = error as Error
          if (![error, cause].some((each) => CONTENTION.includes(codeOf(each)))) throw error
          const reason = isLocked ? `${message.split('\n')[0]}. The change starts again.` : message
          pace.onWait?.(reason)
          await sleep(lockTimeoutMs * (1 + 2 * Math.random()))
        }
      }
    },
  }
}
