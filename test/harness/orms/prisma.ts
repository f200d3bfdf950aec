import type { DatabaseAddress } from '../databases/database.ts'
import type { Fixture, Row } from '../fixture.ts'
import { isPrisma6 } from '../versions.ts'
import { generated } from './prisma-generate.ts'
import { delegate, paths } from './prisma-paths.ts'
import { prismaSchema, strategiesOf } from './prisma-schema.ts'

const ISOLATION = {
  'read committed': 'ReadCommitted',
  'repeatable read': 'RepeatableRead',
  serializable: 'Serializable',
}

/** Long enough for any machine: no test depends on speed. */
export const transactionOptions = { maxWait: 100_000, timeout: 100_000 }

export async function driverAdapter(
  { kind, url, pglite }: DatabaseAddress,
  poolSize: number,
  mariadbOptions?: object,
): Promise<any> {
  if (pglite) return new (await import('pglite-prisma-adapter')).PrismaPGlite(pglite)
  if (kind === 'postgres') {
    return new (await import('@prisma/adapter-pg')).PrismaPg({ connectionString: url, max: poolSize })
  }
  if (kind === 'sqlite') {
    const adapters: any = await import('@prisma/adapter-better-sqlite3')
    return new adapters[isPrisma6 ? 'PrismaBetterSQLite3' : 'PrismaBetterSqlite3']({ url, timeout: 60_000 })
  }
  const { hostname, port, username, password, pathname } = new URL(url)
  return new (await import('@prisma/adapter-mariadb')).PrismaMariaDb(
    {
      host: hostname,
      port: Number(port || 3306),
      user: decodeURIComponent(username),
      password: decodeURIComponent(password),
      database: pathname.slice(1),
      connectionLimit: poolSize,
      minimumIdle: 1,
      connectTimeout: 60_000,
      acquireTimeout: 100_000,
      allowPublicKeyRetrieval: true,
    },
    mariadbOptions,
  )
}

export const fixture: Fixture = {
  paths,

  async open(
    target,
    database,
    schema,
    { poolSize, wired = true, onStatement, replicaUrl, connect, keywright: options },
  ) {
    const { PrismaClient, keywright } = await generated(prismaSchema(schema, target.kind))
    const adapter = await (connect?.({}) ?? driverAdapter(database, poolSize))
    const keys = wired ? keywright(adapter, { strategies: strategiesOf(schema), ...options }) : undefined
    const base = new PrismaClient({
      adapter: keys?.adapter ?? adapter,
      transactionOptions,
      errorFormat: 'minimal',
      log: onStatement ? [{ emit: 'event', level: 'query' }] : [],
    })
    if (onStatement) base.$on('query', ({ query }: Row) => onStatement(query))
    let prisma = keys ? base.$extends(keys.extension) : base
    if (replicaUrl) {
      const { readReplicas } = await import('@prisma/extension-read-replicas')
      const adapter = await driverAdapter({ ...database, url: replicaUrl }, poolSize)
      prisma = prisma.$extends(readReplicas({ replicas: [new PrismaClient({ adapter })] }))
    }
    const kw = keys?.bind(prisma)
    return {
      kw,
      orm: prisma,
      entity: (name) => name,
      insert: async (name, data, tx) => delegate(tx ?? prisma, name).create({ data }),
      find: async (name, where, tx) =>
        delegate(tx ?? prisma, name).findMany({
          where,
          orderBy: schema[name]!.primaryKey.map(({ property }) => ({ [property]: 'asc' })),
        }),
      transaction: (work, { isolation } = {}) =>
        prisma.$transaction(
          async (tx: unknown) => {
            // The PGlite adapter sets the level before the transaction begins, where it has no effect.
            if (isolation && database.pglite)
              await (tx as any).$executeRawUnsafe(`set transaction isolation level ${isolation}`)
            return work(tx)
          },
          {
            isolationLevel:
              isolation && target.kind !== 'sqlite' && !database.pglite ? ISOLATION[isolation] : undefined,
          },
        ),
      close: async () => {
        try {
          await kw?.close()
        } finally {
          await prisma.$disconnect()
        }
      },
    }
  },
}
