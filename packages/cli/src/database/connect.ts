import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { KeywrightError } from '@keywright/core'
import type { MigrationConnection } from '@keywright/migrate/internal'
import { type Connection, type Dialect, dialects, type TextRow } from '@keywright/sql/internal'
import { readSetting } from '../project/environment.js'
import { type Project, resolveModule, shown } from '../project/project.js'
import { usageError } from '../terminal/usage-error.js'
import { describeServer, type FileAddress, parseAddress, type ServerAddress } from './address.js'
import type { Driver, Link, RawRow } from './driver.js'
import { mysqlDrivers } from './mysql-drivers.js'
import { needsDirectConnection, sharesSessions } from './pooler.js'
import { pgliteDrivers, postgresDrivers } from './postgres-drivers.js'
import { sqliteDrivers } from './sqlite-drivers.js'
import { tlsAttempts } from './tls.js'

/** One session on the user's database. */
export interface Database extends Connection {
  readonly dialect: Dialect
  /** The same session, as the planner and the runner take it. Behind a transaction pooler, each call throws. */
  readonly session: MigrationConnection
  /** Which database this is, without a password. */
  readonly description: string
}

export interface DatabaseOptions {
  readonly url?: string | undefined
  /** What a database file that does not exist means. By default it is a mistake. */
  readonly missingFile?: 'create' | 'empty' | undefined
}

interface Opened {
  readonly link: Link
  readonly dialect: Dialect
  readonly description: string
  /** Whether a pooler lends the server's session out between transactions. */
  readonly pooled?: boolean
}

/** Runs `work` on the database of `--url`, else of `DATABASE_URL`, through a driver that the project has. */
export async function withDatabase<T>(
  project: Project,
  options: DatabaseOptions,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const setting =
    options.url === undefined ? readSetting(project, 'DATABASE_URL') : { value: options.url, source: '--url' }
  if (!setting)
    throw usageError('No database is given. Pass --url, or set DATABASE_URL in the environment or in .env.')
  const address = parseAddress(setting.value, setting.source)
  const { link, dialect, description, pooled } = await ('path' in address
    ? openFile(project, address, options)
    : openServer(project, address, setting.source))
  const inSession = async (text: string): ReturnType<Link['run']> => {
    if (pooled) throw needsDirectConnection('This command', description)
    return link.run(text, [])
  }
  try {
    return await work({
      dialect,
      description,
      session: {
        dialect: dialect.name,
        query: async (text) => (await inSession(text)).rows,
        execute: inSession,
      },
      query: async (statement) =>
        (await link.run(statement.text(dialect), statement.params)).rows.map(asText),
      execute: async (statement) => (await link.run(statement.text(dialect), statement.params)).count,
    })
  } finally {
    // A connection that is already lost must not hide the error that says so.
    await link.close().catch(() => {})
  }
}

async function openServer(project: Project, address: ServerAddress, source: string): Promise<Opened> {
  const description = describeServer(address)
  if (address.kind === 'mysql' && address.database === undefined) {
    throw usageError(`${source} names no database. Write it as mysql://user:password@host/database.`)
  }
  const open = chooseDriver(project, address.kind === 'mysql' ? mysqlDrivers : postgresDrivers)
  const dialect = dialects[address.kind]
  let cause: unknown
  for (const tls of tlsAttempts(address)) {
    const link = await open({ ...address, tls }).catch((error: unknown) => {
      // A wrong password over TLS says more than what the attempt without it then meets.
      if (!/denied|authentication failed/i.test(String(cause))) cause = error
    })
    if (!link) continue
    if (address.kind !== 'postgres') return { link, dialect, description }
    try {
      const pooled = await sharesSessions(link, () => open({ ...address, tls }))
      const opened = { link, dialect, description, pooled }
      const schema = address.parameters.get('schema') ?? address.parameters.get('currentschema')
      if (schema) await useSchema(opened, schema)
      return opened
    } catch (error) {
      await link.close().catch(() => {})
      throw error
    }
  }
  throw notConnected(`${description} (from ${source})`, cause)
}

async function useSchema({ link, description, pooled }: Opened, schema: string): Promise<void> {
  if (!pooled) await link.run(`set search_path to ${dialects.postgres.quote(schema)}`, [])
  const { rows } = await link.run('select current_schema() as name', [])
  if (pooled && rows[0]?.name !== schema) throw needsDirectConnection(`The schema "${schema}"`, description)
  if (rows[0]?.name) return
  throw new KeywrightError(
    'NOT_CONNECTED',
    `${description} has no schema "${schema}". Check ?schema= in the URL.`,
  )
}

async function openFile(project: Project, address: FileAddress, options: DatabaseOptions): Promise<Opened> {
  // Before version 7, Prisma read the path from the schema's folder.
  const places = [project.cwd, project.root, join(project.root, 'prisma')].map((base) =>
    resolve(base, address.path),
  )
  const found = places.find((place) => existsSync(place))
  const path = found ?? resolve(project.cwd, address.path)
  const description = shown(project, path)
  if (found === undefined && options.missingFile === undefined) {
    throw new KeywrightError('NOT_CONNECTED', `There is no database at ${path}. Check the path in the URL.`)
  }
  const isPglite = address.kind === 'pglite' || existsSync(join(path, 'PG_VERSION'))
  // PGlite would make a database in any folder that it is given.
  if (isPglite && options.missingFile === undefined && !existsSync(join(path, 'PG_VERSION')))
    throw new KeywrightError('NOT_CONNECTED', `There is no database in ${path}. Check the path in the URL.`)
  const open = chooseDriver(project, isPglite ? pgliteDrivers : sqliteDrivers)
  const inMemory = found === undefined && options.missingFile === 'empty'
  try {
    const link = await open(inMemory ? (isPglite ? 'memory://' : ':memory:') : path)
    if (isPglite) return { link, dialect: dialects.postgres, description }
    await link.run('pragma busy_timeout = 10000', [])
    await link.run('select count(*) from sqlite_master', [])
    return { link, dialect: dialects.sqlite, description }
  } catch (cause) {
    throw notConnected(description, cause)
  }
}

/** A driver that the project lists comes before one that is merely installed. */
function chooseDriver<Target>(
  project: Project,
  drivers: readonly Driver<Target>[],
): (target: Target) => Promise<Link> {
  const packageOf = (driver: Driver<Target>): string => driver.module.replace(/\/promise$/, '')
  const listed = drivers.filter((driver) =>
    [packageOf(driver), ...(driver.through ?? [])].some((name) => project.dependencies.has(name)),
  )
  const openers = [...new Set([...listed, ...drivers])].flatMap((driver) => {
    const path = resolveModule(project, driver.module, driver.through)
    return path === undefined ? [] : (target: Target): Promise<Link> => driver.open(path, target)
  })
  if (openers.length > 0) {
    return openers.reduce(
      (first, next) => (target) =>
        first(target).catch((error: unknown) => (lacksAddon(error) ? next(target) : Promise.reject(error))),
    )
  }
  throw new KeywrightError(
    'NOT_CONNECTED',
    `The project has no driver for this database. Install ${drivers.map(packageOf).join(' or ')}.`,
  )
}

/** An install without scripts leaves a native driver unbuilt, and another may serve. */
function lacksAddon(error: unknown): boolean {
  return String(error).includes('Could not locate the bindings file')
}

function notConnected(description: string, cause: unknown): KeywrightError {
  // A host with several addresses fails with an AggregateError, whose own message is empty.
  const first = cause instanceof AggregateError ? cause.errors[0] : cause
  const reason = String((first as Error | undefined)?.message ?? first).replace(/\.$/, '')
  return new KeywrightError(
    'NOT_CONNECTED',
    `Cannot open ${description}: ${reason}. Check the URL, and that the database is there.`,
    { cause },
  )
}

function asText(row: RawRow): TextRow {
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => [
      name,
      value === null || value === undefined ? null : String(value),
    ]),
  )
}
