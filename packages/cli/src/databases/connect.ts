import type { MigrationConnection } from '@keywright/migrate/internal'
import type { Connection, Dialect, TextRow } from '@keywright/sql/internal'
import { readSetting, type Setting } from '../project/environment.js'
import type { Project } from '../project/project.js'
import { usageError } from '../terminal/usage-error.js'
import { parseAddress } from './address.js'
import type { Link, RawRow } from './driver.js'
import { type MissingFile, openFile } from './open-file.js'
import { openServer } from './open-server.js'
import { needsDirectConnection } from './pooler.js'

/** One session on the user's database. */
export interface Database extends Connection {
  readonly dialect: Dialect
  /** The same session, as the planner and the runner take it. Behind a transaction pooler, each call throws. */
  readonly session: MigrationConnection
  /** Which database this is, without a password. */
  readonly description: string
}

export interface DatabaseOptions {
  /** From `--url`. */
  readonly url?: string | undefined
  /** Serves where neither `--url` nor `DATABASE_URL` is given. */
  readonly fallback?: Setting | undefined
  readonly missingFile?: MissingFile | undefined
}

/** Runs `work` on the database, and closes it. */
export async function withDatabase<T>(
  project: Project,
  options: DatabaseOptions,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const database = await openDatabase(project, options)
  try {
    return await work(database)
  } finally {
    await database.close()
  }
}

/** Opens the database of `--url`, else of `DATABASE_URL`, through a driver that the project has. */
export async function openDatabase(
  project: Project,
  { url, fallback, missingFile }: DatabaseOptions,
): Promise<Database & { close(): Promise<void> }> {
  const setting =
    url === undefined ? (readSetting(project, 'DATABASE_URL') ?? fallback) : { value: url, source: '--url' }
  if (!setting) {
    throw usageError(
      'No database is given. Pass --url postgres://user@host/database (or mysql://, or file:./app.db), or set DATABASE_URL to such a URL in the environment or in .env.',
    )
  }
  const address = parseAddress(setting.value, setting.source)
  const { link, dialect, description, pooled } = await ('path' in address
    ? openFile(project, address, missingFile)
    : openServer(project, address, setting.source))
  const inSession = async (text: string): ReturnType<Link['run']> => {
    if (pooled) throw needsDirectConnection('This command', description)
    return link.run(text, [])
  }
  return {
    dialect,
    description,
    session: {
      dialect: dialect.name,
      query: async (text) => (await inSession(text)).rows,
      execute: inSession,
    },
    query: async (statement) => (await link.run(statement.text(dialect), statement.params)).rows.map(asText),
    execute: async (statement) => (await link.run(statement.text(dialect), statement.params)).count,
    async close(): Promise<void> {
      // A connection that is already lost must not hide the error that says so.
      await link.close().catch(() => {})
    },
  }
}

function asText(row: RawRow): TextRow {
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => [
      name,
      value === null || value === undefined ? null : String(value),
    ]),
  )
}
