import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { testDatabase, testProject } from '../cli/run.ts'
import { type Database, type DatabaseKind, databaseKinds, root } from '../harness/index.ts'

const FOLDER = join(root, 'test/stored/format-1')

/** The databases of this run that have fixtures. */
export const storedKinds = databaseKinds.filter((kind) => ['postgres', 'mariadb', 'sqlite'].includes(kind))

export const storedText = (path: string): string => readFileSync(join(FOLDER, path), 'utf8')

export const storedJson = (path: string): any => JSON.parse(storedText(path))

/** A new database that holds a dump, and goes with the test. */
export async function restore(kind: DatabaseKind, name: string): Promise<Database> {
  const database = await testDatabase(kind)
  // A dump changes the settings of its session, so it gets one of its own.
  const loader = await database.connect()
  await loader.exec(storedText(`${kind}/${name}.sql`))
  await loader.close()
  return database
}

/** A project in which the command reaches `database`. */
export const projectOn = (database: Database, files: Record<string, string> = {}): string =>
  testProject({ ...files, '.env': `DATABASE_URL=${database.url}\n` })

/** The `in-use` database as if it had been dumped a moment ago, so that its leases and receipts are live. */
export async function restoreInUse(kind: DatabaseKind) {
  const database = await restore(kind, 'in-use')
  const facts = storedJson(`${kind}/in-use.json`)
  const elapsedMs = Date.now() - facts.dumpedAtMs
  await database.exec(`update keywright_nodes set reserved_until_ms = reserved_until_ms + (${elapsedMs});
    update keywright_offline_receipts set answered_at_ms = answered_at_ms + (${elapsedMs})`)
  return { database, facts }
}
