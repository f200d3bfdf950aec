// libSQL's server, as far as its HTTP pipeline goes. Each stream has a connection of its own, writers wait for
// each other, and it refuses the settings and temporary objects that the server's source refuses.
import { setTimeout } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { type Answer, type StandIn, serveJson } from './serve.ts'

const UNSUPPORTED =
  /^(\s*--.*\n)*\s*(pragma\s+(?!(defer_)?foreign_keys\b)\w+\s*=|create\s+temp|vacuum|analyze|reindex)/i

interface Stream {
  readonly connection: Sqlite.Database
  readonly texts: Map<number, string>
}

export function libsqlStandIn(file: string): Promise<StandIn> {
  const streams = new Map<string, Stream>()
  const open = (): Stream => {
    const connection = new Sqlite(file, { timeout: 0 }).defaultSafeIntegers()
    return { connection, texts: new Map() }
  }
  // The last connection to close would lock the file for a checkpoint.
  streams.set('', open())

  async function answer({ baton = crypto.randomUUID(), requests }: any): Promise<Answer> {
    const stream = streams.get(baton) ?? open()
    streams.set(baton, stream)
    const results = []
    for (const request of requests) {
      const result = await respond(stream, request).then(
        (response) => ({ type: 'ok', response: { type: request.type, result: response } }),
        (error) => ({ type: 'error', error: errorOf(error) }),
      )
      results.push(result)
    }
    if (!stream.connection.open) streams.delete(baton)
    return { body: { baton: stream.connection.open ? baton : null, results } }
  }
  return serveJson(answer, async () => {
    for (const { connection } of streams.values()) connection.close()
  })
}

async function respond(stream: Stream, request: any): Promise<unknown> {
  if (request.type === 'execute') return execute(stream, request.stmt)
  if (request.type === 'batch') return runBatch(stream, request.batch.steps)
  if (request.type === 'store_sql') return void stream.texts.set(request.sql_id, request.sql)
  if (request.type === 'close_sql') return undefined
  if (request.type === 'close') return void stream.connection.close()
  throw new Error(`The stand-in lacks "${request.type}".`)
}

async function runBatch(stream: Stream, steps: readonly any[]): Promise<object> {
  const results: unknown[] = steps.map(() => null)
  const errors: unknown[] = steps.map(() => null)
  const holds = (condition: any): boolean =>
    condition.type === 'not' ? !holds(condition.cond) : results[condition.step] !== null
  for (const [at, { condition, stmt }] of steps.entries()) {
    if (condition && !holds(condition)) continue
    try {
      results[at] = await execute(stream, stmt)
    } catch (error) {
      errors[at] = errorOf(error)
    }
  }
  return { step_results: results, step_errors: errors }
}

async function execute({ connection, texts }: Stream, stmt: any): Promise<object> {
  const sql: string = stmt.sql ?? texts.get(stmt.sql_id)
  if (UNSUPPORTED.test(sql)) throw new Error(`unsupported statement: ${sql}`)
  for (;;) {
    try {
      return resultOf(connection.prepare(sql), stmt.args.map(decode))
    } catch (error) {
      if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error
      await setTimeout(2)
    }
  }
}

function resultOf(statement: Sqlite.Statement, values: unknown[]): object {
  if (!statement.reader) return { cols: [], rows: [], affected_row_count: statement.run(...values).changes }
  const rows = statement.raw().all(...values) as unknown[][]
  return {
    cols: statement.columns().map(({ name }) => ({ name })),
    rows: rows.map((row) => row.map(encode)),
    affected_row_count: statement.readonly ? 0 : rows.length,
  }
}

function decode({ type, value = null, base64 }: any): unknown {
  if (type === 'blob') return Buffer.from(base64, 'base64')
  return type === 'integer' ? BigInt(value) : value
}

function encode(value: unknown): object {
  if (value === null) return { type: 'null' }
  if (Buffer.isBuffer(value)) return { type: 'blob', base64: value.toString('base64') }
  if (typeof value === 'bigint') return { type: 'integer', value: String(value) }
  return { type: typeof value === 'number' ? 'float' : 'text', value }
}

function errorOf(error: any): object {
  if (!error.code) return { code: 'SQL_PARSE_ERROR', message: error.message }
  return { code: /^SQLITE_[A-Z]+/.exec(error.code)?.[0], message: `SQLite error: ${error.message}` }
}
