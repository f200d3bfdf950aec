import { KeywrightError } from '@keywright/core'
import { failureOf, Ledger, runAsync, type Task } from '@keywright/sql/internal'
import type { OpenDatabase } from './connect.js'

/** Runs a task on the lease tables. Throws `NOT_SET_UP` if there are none. */
export async function withLedger<T>(database: OpenDatabase, task: (ledger: Ledger) => Task<T>): Promise<T> {
  try {
    return await runAsync(task(new Ledger({ dialect: database.dialect, schema: undefined }, database)))
  } catch (cause) {
    if (failureOf(cause) !== 'missing-table') throw cause
    throw new KeywrightError(
      'NOT_SET_UP',
      `${database.description} lacks Keywright's tables. Run "keywright generate setup" and migrate.`,
      { cause },
    )
  }
}
