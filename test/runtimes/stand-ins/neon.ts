// Neon's proxy. Over HTTP a request is one statement, or several in a transaction, and leaves no session behind.
// A WebSocket carries PostgreSQL's own protocol.
import { connect } from 'node:net'
import pg from 'pg'
import { type Answer, type StandIn, serveJson } from './serve.ts'

interface NeonQuery {
  readonly query: string
  readonly params: unknown[]
}

const AS_TEXT = { getTypeParser: () => (text: string) => text }

export async function neonStandIn(url: string): Promise<StandIn> {
  const pool = new pg.Pool({ connectionString: url })
  pool.on('error', () => {})
  const standIn = await serveJson(
    (body) => answer(pool, body),
    () => pool.end(),
  )
  const { WebSocketServer, createWebSocketStream } = await import('ws' as string)
  const { hostname, port } = new URL(url)
  new WebSocketServer({ server: standIn.server }).on('connection', (socket: any) => {
    const outer = createWebSocketStream(socket)
    const inner = connect({ host: hostname, port: Number(port), noDelay: true })
    outer.on('error', () => inner.destroy())
    inner.on('error', () => outer.destroy())
    outer.pipe(inner).pipe(outer)
  })
  return standIn
}

async function answer(pool: pg.Pool, body: NeonQuery | { queries: NeonQuery[] }): Promise<Answer> {
  const client = await pool.connect()
  const run = async ({ query: text, params: values }: NeonQuery) => {
    const config = { text, values, rowMode: 'array', queryMode: 'extended', types: AS_TEXT }
    const { command, rowCount, fields, rows } = await client.query(config as pg.QueryConfig)
    return { command, rowCount, fields, rows }
  }
  try {
    if (!('queries' in body)) return { body: await run(body) }
    const results = []
    await client.query('begin')
    for (const query of body.queries) results.push(await run(query))
    await client.query('commit')
    return { body: { results } }
  } catch (error) {
    return { status: 400, body: { ...(error as object), message: (error as Error).message } }
  } finally {
    await client.query('rollback; reset all; discard temp; select pg_advisory_unlock_all()')
    client.release()
  }
}
