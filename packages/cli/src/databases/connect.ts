import type { MigrationConnection } from '@keywright/migrate/internal'
import type { Connection, Dialect, TextRow } from '@keywright/sql/internal'
import type { Project } from '../project/project.js'
import type { Terminal } from '../terminal/terminal.js'
import type { DatabaseTarget, Opened, RawRow } from './driver.js'
import { destinationOf } from './location.js'
import { type MissingFile, openFile } from './open-file.js'
import { openServer } from './open-server.js'
import { type ConfigOf, chooseTarget, type TargetOptions } from './target.js'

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
  readonly configOf: ConfigOf
  /** Opens another session on the same database. */
  reopen(): Promise<ClosableDatabase>
}

type ClosableDatabase = OpenDatabase & { close(): Promise<void> }

interface DatabaseOptions extends TargetOptions {
  readonly missingFile?: MissingFile | undefined
  readonly terminal: Terminal
}

/** Runs `work` on the command's database, through a driver that the project has, and closes it. */
export async function withDatabase<T>(
  project: Project,
  { missingFile, terminal, ...options }: DatabaseOptions,
  work: (database: OpenDatabase) => Promise<T>,
): Promise<T> {
  const { target, configOf } = await chooseTarget(project, options)
  const database = await openDatabase(() => open(project, target, missingFile), configOf)
  terminal.reached(database.description)
  try {
    return await work(database)
  } finally {
    await database.close()
  }
}

/** Runs `work` with a session on each of the replicas that `--replica` names, and closes them. */
export async function withReplicas<T>(
  project: Project,
  urls: readonly string[] | undefined,
  work: (replicas: readonly MigrationConnection[]) => Promise<T>,
): Promise<T> {
  const replicas: ClosableDatabase[] = []
  try {
    for (const url of urls ?? []) {
      const { target, configOf } = await chooseTarget(project, { url, project: false })
      replicas.push(await openDatabase(() => open(project, { ...target, source: '--replica' }), configOf))
    }
    return await work(replicas.map(({ session }) => session))
  } finally {
    for (const replica of replicas) await replica.close()
  }
}

async function openDatabase(connect: () => Promise<Opened>, configOf: ConfigOf): Promise<ClosableDatabase> {
  const { link, dialect, description, begin = 'begin', poolerRefusal } = await connect()
  const sessionOf = (run: (text: string) => Promise<{ rows: readonly RawRow[] }>): MigrationConnection => ({
    dialect: dialect.name,
    query: async (text) => (await run(text)).rows,
    execute: run,
    async another() {
      const { session, close } = await openDatabase(connect, configOf)
      return { ...session, close }
    },
  })
  return {
    dialect,
    description,
    begin,
    configOf,
    reopen: () => openDatabase(connect, configOf),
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

function open(project: Project, target: DatabaseTarget, missingFile?: MissingFile): Promise<Opened> {
  const destination = destinationOf(project, target)
  return 'server' in destination
    ? openServer(project, destination.server, destination.address, target)
    : openFile(project, destination.file, destination.path, missingFile)
}

function asText(row: RawRow): TextRow {
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => [
      name,
      value === null || value === undefined ? null : String(value),
    ]),
  )
}
