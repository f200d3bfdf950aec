import type { DatabaseAddress } from '../databases/database.ts'

export type DriverName = 'node-postgres' | 'postgres-js' | 'pglite' | 'mysql2' | 'better-sqlite3' | 'libsql'

export interface Connected {
  readonly db: any
  end(): Promise<unknown>
}

/** Drizzle on a driver with its default settings, but for the pool, the busy timeout and libsql's integers. */
export async function connectDrizzle(
  driver: DriverName,
  { kind, url, file, pglite }: DatabaseAddress,
  config: Record<string, any> = {},
  poolSize = 10,
): Promise<Connected> {
  switch (driver) {
    case 'node-postgres': {
      const { drizzle } = await import('drizzle-orm/node-postgres')
      const db = drizzle({ ...config, connection: { connectionString: url, max: poolSize } })
      db.$client.on('error', () => {})
      return { db, end: () => db.$client.end() }
    }
    case 'postgres-js': {
      const { drizzle } = await import('drizzle-orm/postgres-js')
      const db = drizzle({ ...config, connection: { url, max: poolSize } })
      return { db, end: () => db.$client.end() }
    }
    case 'pglite': {
      const { drizzle } = await import('drizzle-orm/pglite')
      return { db: drizzle({ ...config, client: pglite! }), end: async () => {} }
    }
    case 'mysql2': {
      const { drizzle } = await import('drizzle-orm/mysql2')
      // MariaDB has no lateral joins.
      const mode = kind === 'mariadb' ? 'planetscale' : 'default'
      const db = drizzle({ schema: {}, ...config, mode, connection: { uri: url, connectionLimit: poolSize } })
      return { db, end: () => (db.$client.promise?.() ?? db.$client).end() }
    }
    case 'better-sqlite3': {
      const { drizzle } = await import('drizzle-orm/better-sqlite3')
      const db = drizzle({ ...config, connection: { source: file!, timeout: 60_000 } })
      return { db, end: async () => db.$client.close() }
    }
    case 'libsql': {
      const { drizzle } = await import('drizzle-orm/libsql')
      const db = drizzle({ ...config, connection: { url, intMode: 'bigint', timeout: 60_000 } })
      return { db, end: async () => db.$client.close() }
    }
  }
}
