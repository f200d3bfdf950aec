// PlanetScale's HTTP API. A request without a session gets a connection that remembers nothing. As in Vitess, an
// update counts the rows that it changed and not those that it found, and an error's number is only in its text.
import { createPool, type FieldPacket, type PoolConnection } from 'mysql2/promise'
import { type Answer, type StandIn, serveJson } from './serve.ts'

const TYPES: Readonly<Record<number, string>> = {
  1: 'INT8',
  2: 'INT16',
  3: 'INT32',
  4: 'FLOAT32',
  5: 'FLOAT64',
  6: 'NULL',
  7: 'TIMESTAMP',
  8: 'INT64',
  12: 'DATETIME',
  245: 'JSON',
  246: 'DECIMAL',
}
const BINARY = 63
const KEEPS_STATE = /^(\s*--.*\n)*\s*(begin|start|set|lock|prepare)\b/i

export function planetscaleStandIn(uri: string): Promise<StandIn> {
  const pool = createPool({ uri, connectionLimit: 0, flags: ['-FOUND_ROWS'], supportBigNumbers: true })
  const sessions = new Map<string, PoolConnection>()

  async function answer(body: { query: string; session: { id: string } | null }): Promise<Answer> {
    const { query } = body
    const session = body.session ?? { id: crypto.randomUUID() }
    const connection = sessions.get(session.id) ?? (await pool.getConnection())
    if (KEEPS_STATE.test(query)) sessions.set(session.id, connection)
    try {
      return { body: { session, result: await run(connection, query) } }
    } catch (error) {
      const { sqlMessage, errno, sqlState } = error as Record<string, string>
      const message = `target: app.-.primary: vttablet: rpc error: code = Unknown desc = ${sqlMessage} (errno ${errno}) (sqlstate ${sqlState}) (CallerID: app): Sql: ${JSON.stringify(query)}, BindVars: {}`
      return { body: { session, error: { code: 'UNKNOWN', message } } }
    } finally {
      // The driver ends its own transactions in capitals, and then drops the session.
      if (query === 'COMMIT' || query === 'ROLLBACK') sessions.delete(session.id)
      if (!sessions.has(session.id)) connection.release()
    }
  }
  return serveJson(answer, () => pool.end())
}

async function run(connection: PoolConnection, sql: string): Promise<object> {
  const [result, fields] = await connection.query<any>({
    sql,
    rowsAsArray: true,
    typeCast: (field) => field.buffer(),
  })
  if (!fields) return { rowsAffected: String(result.affectedRows), insertId: String(result.insertId) }
  const rows = result.map((cells: (Buffer | null)[]) => ({
    lengths: cells.map((cell) => String(cell?.length ?? -1)),
    values: Buffer.concat(cells.filter((cell) => cell !== null)).toString('base64'),
  }))
  return { fields: fields.map(fieldOf), rows }
}

function fieldOf({ name, columnType = 0, characterSet: charset }: FieldPacket): object {
  return { name, charset, type: TYPES[columnType] ?? (charset === BINARY ? 'VARBINARY' : 'VARCHAR') }
}
