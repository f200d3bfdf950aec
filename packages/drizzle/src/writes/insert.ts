import { KeywrightError } from '@keywright/core'
import { canonicalKey, type Row, type Task } from '@keywright/sql/internal'
import { getTableName } from 'drizzle-orm'
import { declaredAs } from '../columns/declaration.js'
import { handleFor, type OpenHandle } from '../handles.js'
import { dialectOfTable } from '../hooks/constraints.js'
import {
  type BatchPart,
  type BuiltQuery,
  batchPartOf,
  type Prepared,
  type PreparedCall,
  queryOf,
  send,
  type Values,
  type WritePlan,
  withPlan,
} from '../hooks/prepared.js'
import {
  isPlain,
  type Prepare,
  rewritten,
  rowsOfInsert,
  type WriteBuilder,
  type WriteConfig,
} from '../hooks/write-builder.js'
import { unseenResult } from './check.js'
import { notConnected, onceConnected } from './late.js'
import { NewRows } from './new-rows.js'
import { Pieces, piecesOf } from './pieces.js'
import { prepareUpsert, shownUpsert, upsertCheck, upsertOf } from './upsert.js'

/** Prepares `db.insert`: it gets its keys and first versions on each run, and an upsert's version is checked. */
export function prepareInsert(builder: WriteBuilder, prepare: Prepare): Prepared {
  const { config } = builder
  const handle = handleFor(builder, config.table)
  const upsert = upsertOf(config)
  const reportsKeys = hasReturningId(config)
  const rows = new NewRows(builder, handle, Boolean(upsert && handle))
  const open = rows.withPlaceholders()
  const prepareWhole = (filled: WriteBuilder): Prepared =>
    upsert && handle
      ? prepareUpsert(filled, rowsOfInsert(config)[0], prepare, upsert, handle)
      : prepare(filled)
  const sending = (!upsert && inPieces(open, prepare, handle)) || { base: prepareWhole(open) }

  const plan = new InsertPlan(rows, sending, prepareWhole, reportsKeys ? config : undefined)
  const planned = withPlan(sending.base, plan)
  if (!upsert || handle) return planned
  return onceConnected(builder, planned, () =>
    prepareInsert(builder, (own, variant = '') => prepare(own, `checked${variant}`)),
  )
}

export function insertOutsidePlan<T>(
  builder: WriteBuilder,
  embedded: boolean,
  print: (builder: WriteBuilder) => T,
): T {
  const { config } = builder
  const handle = handleFor(builder, config.table)
  const upsert = upsertOf(config)
  if (upsert && !handle) throw notConnected(config.table)
  if (!handle) return print(rewritten(builder, {}))
  const filled = new NewRows(builder, handle, upsert !== undefined).withKeysInHand()
  if (!upsert) return print(filled)
  const check = upsertCheck(filled, rowsOfInsert(config)[0], upsert, handle)
  if (embedded) throw unseenResult(check)
  return print(shownUpsert(filled, upsert, check))
}

/** How the rows are sent. `base` is a prepared query of Drizzle's: for all of them, unless there are `pieces`. */
interface Sending {
  readonly base: Prepared
  readonly pieces?: Pieces
}

class InsertPlan implements WritePlan {
  readonly #rows: NewRows
  readonly #sending: Sending
  readonly #prepareWhole: Prepare
  /** Set if the insert's result has to report its keys. */
  readonly #reporting: WriteConfig | undefined

  constructor(rows: NewRows, sending: Sending, prepareWhole: Prepare, reporting: WriteConfig | undefined) {
    this.#rows = rows
    this.#sending = sending
    this.#prepareWhole = prepareWhole
    this.#reporting = reporting
  }

  *run({ method, values: given, rest }: PreparedCall): Task<unknown> {
    const { base, pieces } = this.#sending
    const { rows, values } = yield* this.#rows.fill(given)
    const call = { method, values, rest }
    const result = yield* pieces ? pieces.run(call) : send(base, call)
    if (this.#reporting) reportKeys(this.#reporting, rows, result as Row[])
    return result
  }

  *batch(given: Values): Task<BatchPart> {
    const { base, pieces } = this.#sending
    const { values } = yield* this.#rows.fill(given)
    return yield* pieces ? pieces.batch(values) : batchPartOf(base, values)
  }

  query(): BuiltQuery {
    return queryOf(this.#prepareWhole(this.#rows.withKeysInHand()))
  }
}

function inPieces(
  builder: WriteBuilder,
  prepare: Prepare,
  handle: OpenHandle | undefined,
): Sending | undefined {
  const pieces = handle?.owns(builder) && piecesOf(builder, handle.sessions)
  if (!handle || !pieces) return undefined
  const base = prepare(rewritten(builder, { values: rowsOfInsert(builder.config).slice(0, 1) }))
  return { base, pieces: new Pieces(builder, pieces, prepare, handle.sessions) }
}

/** Whether the insert has MySQL's `$returningId`, and that reports one of our keys. */
function hasReturningId({ table, returning, onConflict, ignore }: WriteConfig): boolean {
  if (!returning || dialectOfTable(table) !== 'mysql') return false
  if (!declaredAs(table, 'key').some(({ column }) => column.primary)) return false
  if (!onConflict && !ignore) return true
  throw new KeywrightError(
    'UNSAFE_WRITE',
    `After a conflict in "${getTableName(table)}", $returningId would report a key that was never stored. Leave it out, and select the row by its unique column.`,
  )
}

/** Drizzle reports a key as it was when the SQL was built, and an auto-increment as a number whatever its type. */
function reportKeys({ table }: WriteConfig, rows: readonly Row[], reported: readonly Row[]): void {
  for (const { property, column, declaration } of declaredAs(table, 'key')) {
    if (!column.primary) continue
    for (const [at, row] of reported.entries()) {
      const key = rows[at]?.[property]
      if (isPlain(key)) row[property] = canonicalKey(declaration.keyColumn, key)
      else if (typeof row[property] === 'number') row[property] = column.mapFromDriverValue(row[property])
    }
  }
}
