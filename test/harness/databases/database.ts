import { randomBytes } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { PGlite } from '@electric-sql/pglite'
import { type Connection, type Dialect, dialects, setupStatements } from '@keywright/sql/internal'
import { sharedFolder } from '../folders.ts'
import { type DatabaseKind, DIALECT_OF, type ServerKind } from '../selection.ts'
import { borrowPglite, returnPglite } from './pglite.ts'
import {
  connectMysql,
  connectPglite,
  connectPostgres,
  connectSqlite,
  type Driver,
  type RawRow,
} from './raw-connection.ts'
import { serverUrl, URL_VARIABLE } from './server-url.ts'

/** Where a database is. But for `pglite`, it can be sent to another process. */
export interface DatabaseAddress {
  readonly kind: DatabaseKind
  readonly name: string
  /** `postgres://`, `mysql://` or `file:`. PGlite has no address and gives `pglite:`. */
  readonly url: string
  /** SQLite only. */
  readonly file?: string
  /** PGlite only. The instance is reused: never close it. */
  readonly pglite?: PGlite
}

/** One connection that no ORM knows of. Integers are numbers where exact, else decimal strings. */
export interface RawConnection {
  /** One statement. With `params`, `?` is the placeholder on every database. */
  query(sql: string, params?: unknown[]): Promise<RawRow[]>
  /** A script of any number of statements. */
  exec(script: string): Promise<void>
  /** The same connection as Keywright's own port. */
  readonly port: Connection
  close(): Promise<void>
}

export interface Database extends DatabaseAddress, Omit<RawConnection, 'close'> {
  readonly dialect: Dialect
  /** A further connection, for holding locks; `drop` closes it. On PGlite it is the same session. */
  connect(): Promise<RawConnection>
  /** Creates Keywright's own tables. */
  setUp(): Promise<void>
  /** Loads the Chinook sample. The test needs `shared`. */
  loadChinook(): Promise<void>
  drop(): Promise<void>
}

/** A new, empty database with a unique name. */
export async function createDatabase(kind: DatabaseKind): Promise<Database> {
  const name = `kw_${Date.now().toString(36)}_${randomBytes(4).toString('hex')}`
  const { remove, ...place } = await allocate(kind, name)
  const address = { kind, name, ...place }
  const dialect = dialects[DIALECT_OF[kind]]
  const connections: RawConnection[] = []
  const connect = async () => {
    const connection = await connectTo(address)
    connections.push(connection)
    return connection
  }
  const { query, exec, port } = await connect()
  return {
    ...address,
    dialect,
    query,
    exec,
    port,
    connect,
    setUp: () => exec(setupStatements(dialect).join(';\n')),
    loadChinook: () => exec(readFileSync(join(sharedFolder, 'chinook', `${dialect.name}.sql`), 'utf8')),
    drop: once(async () => {
      await Promise.allSettled(connections.map((connection) => connection.close()))
      await remove()
    }),
  }
}

export async function connectTo(address: DatabaseAddress): Promise<RawConnection> {
  const dialect = dialects[DIALECT_OF[address.kind]]
  const driver = await driverFor(address)
  const numbered = (sql: string) => sql.split('?').reduce((a, b, at) => a + dialect.placeholder(at) + b)
  return {
    query: async (sql, params) => (await driver.run(params ? numbered(sql) : sql, params ?? [])).rows,
    exec: driver.exec,
    port: {
      query: async (statement) => (await driver.run(statement.text(dialect), [...statement.params])).rows,
      execute: async (statement) => (await driver.run(statement.text(dialect), [...statement.params])).count,
    },
    close: once(driver.close),
  }
}

async function driverFor({ kind, url, file, pglite }: Omit<DatabaseAddress, 'name'>): Promise<Driver> {
  if (pglite) return connectPglite(pglite)
  if (file) return connectSqlite(file)
  return kind === 'postgres' ? connectPostgres(url) : connectMysql(url)
}

type Allocation = Pick<DatabaseAddress, 'url' | 'file' | 'pglite'> & { remove(): Promise<void> }

async function allocate(kind: DatabaseKind, name: string): Promise<Allocation> {
  if (kind === 'pglite') {
    const pglite = await borrowPglite()
    return { url: 'pglite:', pglite, remove: () => returnPglite(pglite) }
  }
  if (kind === 'sqlite') {
    const folder = mkdtempSync(join(tmpdir(), 'keywright-'))
    const file = join(folder, `${name}.db`)
    return { url: `file:${file}`, file, remove: async () => rmSync(folder, { recursive: true, force: true }) }
  }
  return allocateOnServer(kind, name)
}

async function allocateOnServer(kind: ServerKind, name: string): Promise<Allocation> {
  const server = await serverUrl(kind)
  if (!server) throw new Error(`${URL_VARIABLE[kind]} names no ${kind} server.`)
  const administer = async (work: (driver: Driver) => Promise<void>) => {
    const driver = await driverFor({ kind, url: server })
    await work(driver).finally(driver.close)
  }
  await administer((driver) =>
    driver.exec(`create database ${name}${kind === 'postgres' ? '' : ' character set utf8mb4'}`),
  )
  const remove = async (driver: Driver) => {
    if (kind === 'postgres') return driver.exec(`drop database ${name} with (force)`)
    // A transaction that a failed test left open in this database would block the drop.
    const { rows } = await driver.run('select id as id from information_schema.processlist where db = ?', [
      name,
    ])
    for (const { id } of rows) await driver.exec(`kill ${id}`).catch(() => {})
    await driver.exec(`drop database ${name}`)
  }
  const url = new URL(server)
  url.pathname = `/${name}`
  return { url: url.href, remove: () => administer(remove) }
}

function once(work: () => Promise<void>): () => Promise<void> {
  let done: Promise<void> | undefined
  return () => {
    done ??= work()
    return done
  }
}
