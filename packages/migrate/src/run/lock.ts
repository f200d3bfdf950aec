import type { MigrationConnection } from '../connection.js'
import { databases } from '../databases/index.js'
import { refusal } from '../refusal.js'

export const ANOTHER_RUN =
  'Another "keywright apply" is at work on this database. Wait for it to end, and try again.'

/** Runs `work` under the lock against a second run. Throws `MIGRATION_REFUSED` if another has it. */
export async function locked<T>(connection: MigrationConnection, work: () => Promise<T>): Promise<T> {
  const release = await databases[connection.dialect].lock(connection)
  if (!release) throw refusal(ANOTHER_RUN)
  try {
    return await work()
  } finally {
    // A lost connection has released the lock with it.
    await release().catch(() => {})
  }
}
