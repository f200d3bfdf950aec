import { createDatabase, type Database } from '../test/harness/databases/database.ts'
import { serverUrl, URL_VARIABLE } from '../test/harness/databases/server-url.ts'

/**
 * Runs `work` on a new database, and drops it. The server must be given: the throw-away one that tests
 * start does not sync to disk, which would flatter whatever commits often.
 */
export async function withPostgres<T>(work: (database: Database) => Promise<T>): Promise<T> {
  if (!(await serverUrl('postgres'))) {
    throw new Error(`This benchmark needs PostgreSQL. Set ${URL_VARIABLE.postgres} to a server's URL.`)
  }
  const database = await createDatabase('postgres')
  try {
    return await work(database)
  } finally {
    await database.drop()
  }
}
