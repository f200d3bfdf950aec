/** An insert with more rows than one statement can hold is sent in pieces, of which all or none are stored. */
import { allOrNone, bytesOf, type Row, run, type Task, wait } from '@keywright/sql/internal'
import { type Column, getTableColumns } from 'drizzle-orm'
import type { DrizzleDb } from '../database.js'
import { asItem } from '../hooks/batch.js'
import { sessionOf } from '../hooks/database.js'
import {
  type BatchPart,
  batchPartOf,
  joinParts,
  type PreparedCall,
  send,
  type Values,
} from '../hooks/prepared.js'
import {
  contentOf,
  type Prepare,
  rewritten,
  rowsOfInsert,
  type WriteBuilder,
} from '../hooks/write-builder.js'
import { withTotalCount } from '../sessions/results.js'
import type { Sessions } from '../sessions/sessions.js'

/** The rows in groups that each fit one statement, or `undefined` if they need no more than one. */
export function piecesOf({ config }: WriteBuilder, { driver, syntax }: Sessions): Row[][] | undefined {
  const rows = rowsOfInsert(config)
  // A `with` may write, and must then run once.
  if (rows.length < 2 || config.withList?.length) return undefined
  const columns = Object.entries<Column>(getTableColumns(config.table))
  const forUpdate = config.onConflict ? columns.length : 0
  const mostValues = (driver.parametersPerStatement ?? syntax.parametersPerStatement) - forUpdate
  const mostBytes = syntax.bytesPerStatement ?? Number.POSITIVE_INFINITY
  if (!syntax.bytesPerStatement && rows.length * columns.length <= mostValues) return undefined
  const pieces: Row[][] = []
  let [values, bytes] = [Number.POSITIVE_INFINITY, 0]
  for (const row of rows) {
    let [rowValues, rowBytes] = [0, 0]
    for (const [property, column] of columns) {
      if (row[property] !== undefined || column.hasDefault) rowValues++
      if (syntax.bytesPerStatement) rowBytes += bytesOf(contentOf(row[property]))
    }
    values += rowValues
    bytes += rowBytes
    if (values > mostValues || bytes > mostBytes) {
      pieces.push([])
      values = rowValues
      bytes = rowBytes
    }
    pieces.at(-1)?.push(row)
  }
  return pieces.length > 1 ? pieces : undefined
}

export class Pieces {
  readonly #builder: WriteBuilder
  readonly #pieces: readonly Row[][]
  readonly #prepare: Prepare
  readonly #sessions: Sessions

  constructor(builder: WriteBuilder, pieces: readonly Row[][], prepare: Prepare, sessions: Sessions) {
    this.#builder = builder
    this.#pieces = pieces
    this.#prepare = prepare
    this.#sessions = sessions
  }

  *run(call: PreparedCall): Task<unknown> {
    const sessions = this.#sessions
    const builder = this.#builder
    const sendAll = (session: object): Task<unknown> => this.#sendAll(session, call)
    if (yield* sessions.transactionOpenAt(builder)) return yield* this.#inTransaction(call)
    // A batch answers with objects, never with the arrays of `values()`.
    if (sessions.driver.batches && call.method !== 'values') return yield* this.#asBatch(call)
    // A transaction of ours on a shared connection could take other callers' writes back, so the driver decides.
    if (!sessions.opensTransactions) return yield* send(this.#prepare(builder, 'whole'), call)
    return yield* wait(sessions.transaction(({ tx = sessions.db }) => run(sendAll(sessionOf(tx)))))
  }

  *batch(values: Values): Task<BatchPart> {
    const parts: BatchPart[] = []
    for (const [at, rows] of this.#pieces.entries()) {
      parts.push(
        yield* batchPartOf(this.#prepare(rewritten(this.#builder, { values: rows }), `${at}`), values),
      )
    }
    const whole = joinParts(parts)
    return { ...whole, result: (results) => this.#merge(whole.result(results) as unknown[]) }
  }

  *#inTransaction(call: PreparedCall): Task<unknown> {
    const sessions = this.#sessions
    const builder = this.#builder
    if (sessions.dialect.errorAbortsTransaction) return yield* this.#sendAll(builder.session, call)
    const session = sessions.beside(builder)
    if (!sessions.synchronous && !session.alone) return yield* send(this.#prepare(builder, 'whole'), call)
    return yield* allOrNone(sessions.dialect, session, {
      work: ({ tx }) => this.#sendAll(sessionOf(tx as DrizzleDb), call),
    })
  }

  *#asBatch({ method, values }: PreparedCall): Task<unknown> {
    const part = yield* this.batch(values)
    const session = this.#builder.session as { batch(items: readonly object[]): Promise<unknown[]> }
    const result = part.result(yield* wait(session.batch(part.statements.map(asItem))))
    return method === 'get' && Array.isArray(result) ? result[0] : result
  }

  *#sendAll(session: object, call: PreparedCall): Task<unknown> {
    // All are built first, so that a value which its column refuses stops the insert before any row is stored.
    const statements = this.#pieces.map((values, at) =>
      this.#prepare(rewritten(this.#builder, { values }, session), `${at}`),
    )
    const results: unknown[] = []
    for (const statement of statements) results.push(yield* send(statement, call))
    return call.method === 'get' ? results.find((row) => row !== undefined) : this.#merge(results)
  }

  #merge(results: readonly unknown[]): unknown {
    if (this.#builder.config.returning && results.every(Array.isArray)) return results.flat()
    return withTotalCount(results, this.#sessions.driver.dialect)
  }
}
