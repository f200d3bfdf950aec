export type RawRow = Record<string, any>

/** A driver's connection, as the harness uses it. */
export interface Driver {
  run(sql: string, params: unknown[]): Promise<{ rows: RawRow[]; count: number }>
  exec(script: string): Promise<void>
  close(): Promise<void>
}

/** An integer is a number where that is exact, and a decimal string where it is not. */
export function exact(value: bigint | string): number | string {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value)
}

const INT8 = 20

export async function connectPostgres(url: string): Promise<Driver> {
  const { default: pg } = await import('pg')
  const client = new pg.Client(url)
  client.setTypeParser(INT8, exact)
  // A test may end this connection from the server's side; its next query then fails.
  client.on('error', () => {})
  await client.connect()
  return {
    run: async (sql, params) => {
      const result = await client.query(sql, params)
      return { rows: result.rows, count: result.rowCount ?? 0 }
    },
    exec: async (script) => void (await client.query(script)),
    close: () => client.end(),
  }
}

export async function connectMysql(uri: string): Promise<Driver> {
  const { createConnection } = await import('mysql2/promise')
  const client = await createConnection({
    uri,
    multipleStatements: true,
    timezone: 'Z',
    supportBigNumbers: true,
    bigNumberStrings: true,
    typeCast: (field, next) => {
      if (field.type !== 'LONGLONG') return next()
      const text = field.string()
      return text === null ? null : exact(text)
    },
  })
  client.on('error', () => {})
  /** MySQL cannot list its sessions while another test's statement has an emoji. */
  const send = (sql: string, params: unknown[]): Promise<[any, unknown]> =>
    client.query<any>(sql, params.length > 0 ? params : undefined).catch((error) => {
      if (error.errno !== 3854 || !sql.includes('from information_schema.processlist')) throw error
      return send(sql, params)
    })
  return {
    run: async (sql, params) => {
      const [result] = await send(sql, [...params])
      return Array.isArray(result)
        ? { rows: result, count: result.length }
        : { rows: [], count: result.affectedRows }
    },
    exec: async (script) => void (await client.query(script)),
    close: () => client.end(),
  }
}

export async function connectSqlite(file: string): Promise<Driver> {
  const { default: Sqlite } = await import('better-sqlite3')
  const client = new Sqlite(file, { timeout: 60_000 }).defaultSafeIntegers(true)
  client.pragma('synchronous = off')
  const plain = (row: unknown) =>
    Object.fromEntries(
      Object.entries(row as RawRow).map(([name, value]) => [
        name,
        typeof value === 'bigint' ? exact(value) : value,
      ]),
    )
  return {
    run: async (sql, params) => {
      const statement = client.prepare(sql)
      if (!statement.reader) return { rows: [], count: statement.run(...params).changes }
      const rows = statement.all(...params).map(plain)
      return { rows, count: rows.length }
    },
    exec: async (script) => void client.exec(script),
    close: async () => void client.close(),
  }
}

export function connectPglite(client: import('@electric-sql/pglite').PGlite): Driver {
  return {
    run: async (sql, params) => {
      const result = await client.query<RawRow>(sql, params, { parsers: { [INT8]: exact } })
      return { rows: result.rows, count: result.affectedRows ?? 0 }
    },
    exec: async (script) => void (await client.exec(script)),
    close: async () => {},
  }
}
