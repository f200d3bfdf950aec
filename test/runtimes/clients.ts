// How an application opens each driver. A bundle takes one of these, and its runtime need not have the others.
import type { DatabaseAddress } from '../harness/databases/database.ts'
import type { Connected } from '../harness/orms/drizzle-clients.ts'

/** How a runtime reaches its database. */
export interface Reach {
  readonly database: DatabaseAddress
  /** The stand-in's host and port. */
  readonly host?: string
  /** In a Worker: the D1 binding, or a Durable Object's storage. */
  readonly binding?: any
}

type Config = Record<string, any>

const unclosed = (db: unknown): Connected => ({ db, end: async () => {} })
const closing = (db: any): Connected => ({ db, end: async () => db.$client.close() })

/** Without this the driver would derive one of Neon's own hosts from the URL. */
async function neonAt(host: string | undefined) {
  const neon = await import('@neondatabase/serverless')
  Object.assign(neon.neonConfig, {
    fetchEndpoint: `http://${host}/sql`,
    wsProxy: () => `${host}/v2`,
    useSecureWebSocket: false,
    pipelineConnect: false,
  })
  return neon
}

const planetscaleAt = ({ host }: Reach) => ({ url: `http://app:none@${host}` })

export async function bunSqlite({ database }: Reach, config: Config): Promise<Connected> {
  const { Database } = await import('bun:sqlite')
  const { drizzle } = await import('drizzle-orm/bun-sqlite')
  return closing(drizzle({ ...config, client: new Database(database.file, { safeIntegers: true }) }))
}

export async function bunSql({ database: { kind, url, file } }: Reach, config: Config): Promise<Connected> {
  const { SQL } = await import('bun')
  const { drizzle } = await import('drizzle-orm/bun-sql')
  if (kind === 'postgres') return closing(drizzle({ ...config, client: new SQL(url) }))
  if (kind !== 'sqlite') return closing(drizzle.mysql({ ...config, client: new SQL(url) }))
  const client = new SQL({ adapter: 'sqlite', filename: file, safeIntegers: true })
  return closing(drizzle.sqlite({ ...config, client }))
}

export async function nodeSqlite({ database }: Reach, config: Config): Promise<Connected> {
  const { drizzle } = await import('drizzle-orm/node-sqlite')
  return closing(drizzle({ ...config, connection: database.file }))
}

export async function postgresJs({ database }: Reach, config: Config): Promise<Connected> {
  const { drizzle } = await import('drizzle-orm/postgres-js')
  const db = drizzle({ ...config, connection: database.url })
  return { db, end: () => db.$client.end() }
}

export async function nodePostgres({ database }: Reach, config: Config): Promise<Connected> {
  const { drizzle } = await import('drizzle-orm/node-postgres')
  const db = drizzle({ ...config, connection: database.url })
  return { db, end: () => db.$client.end() }
}

export async function mysql2({ database }: Reach, config: Config): Promise<Connected> {
  const { drizzle } = await import('drizzle-orm/mysql2')
  // MariaDB has no lateral joins.
  const db = drizzle({ ...config, mode: 'planetscale', connection: { uri: database.url } })
  return { db, end: () => (db.$client.promise?.() ?? db.$client).end() }
}

export async function d1({ binding }: Reach, config: Config): Promise<Connected> {
  return unclosed((await import('drizzle-orm/d1')).drizzle(binding, config))
}

export async function durableObject({ binding }: Reach, config: Config): Promise<Connected> {
  return unclosed((await import('drizzle-orm/durable-sqlite')).drizzle(binding, config))
}

export async function neonHttp({ host, database }: Reach, config: Config): Promise<Connected> {
  const { neon } = await neonAt(host)
  const { drizzle } = await import('drizzle-orm/neon-http')
  return unclosed(drizzle({ ...config, client: neon(database.url) }))
}

export async function neonWebSocket({ host, database }: Reach, config: Config): Promise<Connected> {
  const { Pool } = await neonAt(host)
  const { drizzle } = await import('drizzle-orm/neon-serverless')
  const client = new Pool({ connectionString: database.url })
  return { db: drizzle({ ...config, client }), end: () => client.end() }
}

export async function planetscale(reach: Reach, config: Config): Promise<Connected> {
  const { drizzle } = await import('drizzle-orm/planetscale-serverless')
  return unclosed(drizzle({ ...config, connection: planetscaleAt(reach) }))
}

export async function libsqlServer({ host }: Reach, config: Config): Promise<Connected> {
  const { drizzle } = await import('drizzle-orm/libsql')
  return closing(drizzle({ ...config, connection: { url: `http://${host}`, intMode: 'bigint' } }))
}

export async function prismaNeon({ host, database }: Reach): Promise<unknown> {
  await neonAt(host)
  return new (await import('@prisma/adapter-neon')).PrismaNeon({ connectionString: database.url })
}

export async function prismaPlanetscale(reach: Reach): Promise<unknown> {
  return new (await import('@prisma/adapter-planetscale')).PrismaPlanetScale(planetscaleAt(reach))
}

export async function prismaLibsql({ host, database }: Reach): Promise<unknown> {
  const { PrismaLibSql } = await import('@prisma/adapter-libsql')
  return new PrismaLibSql({ url: host ? `http://${host}` : database.url, intMode: 'bigint' })
}
