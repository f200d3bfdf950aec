// The part of a migrator's test that runs in the runtime under test.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { isDrizzle1 } from '../harness/versions.ts'

type Migrate = (db: unknown, config: object) => unknown

/** Runs Drizzle's migrator on these scripts. Gives the messages of its error, if it throws. */
export async function runMigrator(migrate: Migrate, db: unknown, scripts: readonly string[]) {
  const names = scripts.map((_, at) => (isDrizzle1 ? `2026010100000${at}_step` : `m000${at}`))
  const journal = { entries: names.map((tag, idx) => ({ idx, tag, when: idx + 1, breakpoints: true })) }
  const migrations = Object.fromEntries(names.map((name, at) => [name, scripts[at]!]))
  const migrationsFolder = mkdtempSync(join(tmpdir(), 'keywright-'))
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(migrationsFolder, path)), { recursive: true })
    writeFileSync(join(migrationsFolder, path), text)
  }
  for (const name of names) write(isDrizzle1 ? `${name}/migration.sql` : `${name}.sql`, migrations[name]!)
  if (!isDrizzle1) write('meta/_journal.json', JSON.stringify(journal))
  try {
    // A Durable Object's migrator takes the texts, and the others take the folder.
    await migrate(db, { migrationsFolder, journal, migrations })
    return undefined
  } catch (error: any) {
    // Drizzle's own message quotes the statement, and with it every reason.
    return String((error.cause ?? error).message)
  } finally {
    rmSync(migrationsFolder, { recursive: true })
  }
}
