import type { MigrationConnection } from '@keywright/migrate/internal'
import type { Connection, Dialect, TextRow } from '@keywright/sql/internal'
import { PROXY_SCHEMES } from '../orms/index.js'
import { readSetting, type Setting } from '../project/environment.js'
import type { Project } from '../project/project.js'
import { usageError } from '../terminal/usage-error.js'
import { filePath, splitUrl } from './address.js'
import type { Opened, RawRow } from './driver.js'
import { DATABASE_HELP, FILES, SERVERS, SERVICE_SCHEMES } from './index.js'
import { type MissingFile, openFile } from './open-file.js'
import { openServer } from './open-server.js'

/** One session on the user's database. */
export interface OpenDatabase extends Connection {
  readonly dialect: Dialect
  /** The same session, as the planner and the runner take it. Behind a transaction pooler, each call throws. */
  readonly session: MigrationConnection
  /** The same, for work whose settings all end with their transaction, and which may therefore pass a pooler. */
  readonly poolableSession: MigrationConnection
  /** The statement that begins a transaction which is going to write. */
  readonly begin: string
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
  work: (database: OpenDatabase) => Promise<T>,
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
): Promise<OpenDatabase & { close(): Promise<void> }> {
  const setting =
    url === undefined ? (readSetting(project, 'DATABASE_URL') ?? fallback) : { value: url, source: '--url' }
  if (!setting) throw usageError(DATABASE_HELP.missing)
  const {
    link,
    dialect,
    description,
    begin = 'begin',
    poolerRefusal,
  } = await open(project, setting, missingFile)
  const sessionOf = (run: (text: string) => Promise<{ rows: readonly RawRow[] }>): MigrationConnection => ({
    dialect: dialect.name,
    query: async (text) => (await run(text)).rows,
    execute: run,
  })
  return {
    dialect,
    description,
    begin,
    session: sessionOf((text) => (poolerRefusal ? Promise.reject(poolerRefusal) : link.run(text, []))),
    poolableSession: sessionOf((text) => link.run(text, [])),
    query: async (statement) => (await link.run(statement.text(dialect), statement.params)).rows.map(asText),
    execute: async (statement) => (await link.run(statement.text(dialect), statement.params)).count,
    async close(): Promise<void> {
      // A connection that is already lost must not hide the error that says so.
      await link.close().catch(() => {})
    },
  }
}

function open(project: Project, { value, source }: Setting, missingFile?: MissingFile): Promise<Opened> {
  const { scheme, rest } = splitUrl(value, source)
  const server = SERVERS.find(({ schemes }) => schemes.includes(scheme))
  if (server) return openServer(project, server, rest, source)
  const file = FILES.find(({ schemes, barePath }) =>
    scheme ? schemes.includes(scheme) : barePath?.test(rest),
  )
  if (file) return openFile(project, file, scheme ? filePath(rest) : rest, missingFile)
  const isService = [...SERVICE_SCHEMES, ...PROXY_SCHEMES].some((start) => scheme.startsWith(start))
  const hint = isService ? ` Keywright needs a direct connection, which ${scheme}: is not.` : ''
  throw usageError(`${source} must start with ${DATABASE_HELP.schemes}.${hint}`)
}

function asText(row: RawRow): TextRow {
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => [
      name,
      value === null || value === undefined ? null : String(value),
    ]),
  )
}
