import { loadModule } from '../../project/modules.js'
import { withParameters } from '../address.js'
import {
  CONNECT_TIMEOUT_MS,
  type DatabaseTarget,
  type DriverPackage,
  type DriverSession,
  type QueryResult,
  type RawRow,
} from '../driver.js'

/** Keywright reads these parameters itself, and postgres.js would send them to the server. */
const SCHEMA_PARAMETERS = /^(schema|current_?schema)$/i

interface PgClient {
  readonly host: string
  readonly port: number
  connect(): Promise<void>
  on(event: 'error', listener: () => void): void
  query(text: string, values: readonly unknown[]): Promise<{ rows?: RawRow[]; rowCount?: number | null }>
  end(): Promise<void>
}

const pg: DriverPackage<DatabaseTarget> = {
  module: 'pg',
  async open(path, { url, options, optionsByDriver }): Promise<DriverSession> {
    const { Client } = loadModule<{ Client: new (options: object) => PgClient }>(path)
    const client = new Client({
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      connectionString: url && withParameters(url, /^query_timeout$/),
      ...options,
      ...optionsByDriver?.pg,
      application_name: 'keywright',
      // A limit that suits the application's queries would cut a migration off.
      query_timeout: undefined,
    })
    // The next query reports a lost connection.
    client.on('error', () => {})
    await client.connect()
    return {
      server: { host: client.host, port: client.port },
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

const postgresJs: DriverPackage<DatabaseTarget> = {
  module: 'postgres',
  async open(path, { url, options }): Promise<DriverSession> {
    type Open = (...settings: unknown[]) => PostgresJs
    const loaded = loadModule<Open & { default?: Open }>(path)
    const urls = url === undefined ? [] : [withParameters(url, SCHEMA_PARAMETERS)]
    const pool = (loaded.default ?? loaded)(...urls, {
      ...options,
      max: 1,
      max_lifetime: null,
      idle_timeout: null,
      connect_timeout: CONNECT_TIMEOUT_MS / 1000,
      onnotice: false,
      connection: { application_name: 'keywright' },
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

export const postgresDrivers: readonly DriverPackage<DatabaseTarget>[] = [pg, postgresJs]
export const pgliteDrivers: readonly DriverPackage<string>[] = [pglite]
