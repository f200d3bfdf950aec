import { type MigrationConnection, readValue } from '../../connection.js'
import { refusal } from '../../refusal.js'
import { atomicExecutor, type StepExecutor } from '../executor.js'

export function lockingExecutor(connection: MigrationConnection): StepExecutor {
  const executor = atomicExecutor(connection, () => begin(connection))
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

function begin(connection: MigrationConnection): Promise<unknown> {
  return connection.execute('begin immediate').catch((cause: unknown) => {
    if (!/locked|busy/i.test(String(cause))) throw cause
    throw refusal('Another process is writing to the database. Try again when it is done.')
  })
}
