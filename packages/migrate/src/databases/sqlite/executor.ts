import { setTimeout as sleep } from 'node:timers/promises'
import { type MigrationConnection, readValue } from '../../connection.js'
import { refusal } from '../../refusal.js'
import { atomicExecutor, executeAll, type StepExecutor } from '../executor.js'
import { DEFAULT_LOCK_TIMEOUT_MS, type Pace } from '../online.js'

export function lockingExecutor(connection: MigrationConnection, pace: Pace): StepExecutor {
  const executor = atomicExecutor(connection, () => begin(connection, pace))
  return {
    ...executor,
    async enclose(work) {
      const enforced = (await readValue(connection, 'pragma foreign_keys')) === '1'
      // The steps are safe with foreign keys enforced, but slower.
      if (enforced) await connection.execute('pragma foreign_keys = off')
      try {
        return await executor.enclose(work)
      } catch (error) {
        // A rebuild sets this for a moment, and a rollback does not reset it.
        await connection.execute('pragma legacy_alter_table = off').catch(() => {})
        throw error
      } finally {
        if (enforced) await connection.execute('pragma foreign_keys = on').catch(() => {})
      }
    },
  }
}

/** Opens the transaction once nobody is in its way. It tries for as long as the connection's `busy_timeout`. */
async function begin(connection: MigrationConnection, pace: Pace): Promise<void> {
  const { lockTimeoutMs = DEFAULT_LOCK_TIMEOUT_MS } = pace
  const triesForMs = Number(await readValue(connection, 'pragma busy_timeout'))
  const giveUpAt = performance.now() + triesForMs
  await connection.execute(`pragma busy_timeout = ${lockTimeoutMs}`)
  try {
    for (let attempt = 0; !(await tryToBegin(connection)); attempt++) {
      if (performance.now() > giveUpAt)
        throw refusal('Another process has a transaction open on the database. Try again when it is done.')
      if (attempt === 0)
        pace.onWait?.('Waiting for a lock. Another process has a transaction open on the database.')
      await sleep(lockTimeoutMs * (1 + 2 * Math.random()))
    }
  } finally {
    await connection.execute(`pragma busy_timeout = ${triesForMs}`)
  }
}

/**
 * Without a write-ahead log, a commit waits for the readers and shuts new ones out meanwhile. An empty exclusive
 * transaction meets them first, while it can still give way. The change's own lets readers in for as long as it can.
 */
async function tryToBegin(connection: MigrationConnection): Promise<boolean> {
  try {
    await executeAll(connection, ['begin exclusive', 'rollback', 'begin immediate'])
    return true
  } catch (cause) {
    if (/locked|busy/i.test(String(cause))) return false
    throw cause
  }
}
