import { loadModule } from '../../project/modules.js'
import {
  CONNECT_TIMEOUT_MS,
  type DriverPackage,
  type DriverSession,
  type QueryResult,
  type RawRow,
  type ServerTarget,
} from '../driver.js'

interface PgClient {
  connect(): Promise<void>
  on(event: 'error', listener: () => void): void
  query(text: string, values: readonly unknown[]): Promise<{ rows?: RawRow[]; rowCount?: number | null }>
  end(): Promise<void>
}

const pg: DriverPackage<ServerTarget> = {
  module: 'pg',
  async open(path, { host, port, user, password, database, tls, parameters }): Promise<DriverSession> {
    const { Client } = loadModule<{ Client: new (options: object) => PgClient }>(path)
    const client = new Client({
      ...{ host, port, user, password, database },
      ssl: tls ?? false,
      options: parameters.get('options'),
      application_name: 'keywright',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    })
    // The next query reports a lost connection.
    client.on('error', () => {})
    await client.connect()
    return {
      async run(text, values): Promise<QueryResult> {
        const { rows = [], rowCount } = await client.query(text, values)
        return { rows, count: rowCount ?? 0 }
      },
      close: () => client.end(),
    }
  },
}

interface PostgresJs {
  reserve(): Promise<PostgresJs>
  unsafe(text: string, values: readonly unknown[]): Promise<RawRow[] & { count: number | null }>
  end(options: { timeout: number }): Promise<void>
}

const postgresJs: DriverPackage<ServerTarget> = {
  module: 'postgres',
  async open(path, { host, port, user, password, database, tls, parameters }): Promise<DriverSession> {
    type Open = (options: object) => PostgresJs
    const loaded = loadModule<Open & { default?: Open }>(path)
    const options = parameters.get('options')
    const pool = (loaded.default ?? loaded)({
      ...{ host, port, user, password, database },
      ssl: tls ?? false,
      max: 1,
      max_lifetime: null,
      connect_timeout: CONNECT_TIMEOUT_MS / 1000,
      onnotice: false,
      connection: { application_name: 'keywright', ...(options ? { options } : {}) },
    })
    const close = (): Promise<void> => pool.end({ timeout: 0 })
    try {
      await pool.unsafe('select 1', [])
      const session = await pool.reserve()
      return {
        async run(text, values): Promise<QueryResult> {
          const rows = await session.unsafe(text, values)
          return { rows, count: rows.count ?? 0 }
        },
        close,
      }
    } catch (error) {
      await close()
      throw error
    }
  },
}

interface PGlite {
  query(text: string, values: readonly unknown[]): Promise<{ rows: RawRow[]; affectedRows?: number }>
  close(): Promise<void>
}

const pglite: DriverPackage<string> = {
  module: '@electric-sql/pglite',
  async open(path, folder): Promise<DriverSession> {
    const db = await loadModule<{ PGlite: { create(folder: string): Promise<PGlite> } }>(path).PGlite.create(
      folder,
    )
    return {
      async run(text, values): Promise<QueryResult> {
        const { rows, affectedRows = 0 } = await db.query(text, values)
        return { rows, count: affectedRows }
      },
      close: () => db.close(),
    }
  },
}

export const postgresDrivers: readonly DriverPackage<ServerTarget>[] = [pg, postgresJs]
export const pgliteDrivers: readonly DriverPackage<string>[] = [pglite]
