import { KeywrightError } from '@keywright/core'
import { canonicalKey, type Row, type Task } from '@keywright/sql/internal'
import { getTableName } from 'drizzle-orm'
import { declaredAs } from '../columns/declaration.js'
import { handleFor, type OpenHandle } from '../handles.js'
import { batchPartOf, type Prepared, queryOf, send, type WritePlan, withPlan } from '../hooks/prepared.js'
import {
  isPlain,
  type Prepare,
  rewritten,
  rowsOfInsert,
  type WriteBuilder,
  type WriteConfig,
} from '../hooks/write-builder.js'
import { dialectOfTable } from '../table-config.js'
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
  const rows = new NewRows(builder, Boolean(upsert && handle))
  const open = rows.withPlaceholders()
  const prepareWhole = (filled: WriteBuilder): Prepared =>
    upsert && handle
      ? prepareUpsert(filled, rowsOfInsert(config)[0], prepare, upsert, handle)
      : prepare(filled)
  const { base, steps } = (!upsert && inPieces(open, prepare, handle)) || inOne(prepareWhole(open))

  const planned = withPlan(base, {
    *run(call): Task<unknown> {
      const filled = yield* rows.fill(call.values)
      const result = yield* steps.run({ ...call, values: filled.values })
      if (reportsKeys) reportKeys(config, filled.rows, result as Row[])
      return result
    },
    *batch(values) {
      return yield* steps.batch((yield* rows.fill(values)).values)
    },
    query: () => queryOf(prepareWhole(rows.withKeysInHand())),
  })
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
  const filled = new NewRows(builder, upsert !== undefined).withKeysInHand()
  if (!upsert) return print(filled)
  const check = upsertCheck(filled, rowsOfInsert(config)[0], upsert, handle)
  if (embedded) throw unseenResult(check)
  return print(shownUpsert(filled, upsert, check))
}

/** How the rows are sent. `base` is a prepared query of Drizzle's for some of them. */
interface Sending {
  readonly base: Prepared
  readonly steps: Pick<WritePlan, 'run' | 'batch'>
}

function inOne(base: Prepared): Sending {
  return { base, steps: { run: (call) => send(base, call), batch: (values) => batchPartOf(base, values) } }
}

function inPieces(
  builder: WriteBuilder,
  prepare: Prepare,
  handle: OpenHandle | undefined,
): Sending | undefined {
  const pieces = handle?.owns(builder) && piecesOf(builder, handle.sessions)
  if (!handle || !pieces) return undefined
  const base = prepare(rewritten(builder, { values: rowsOfInsert(builder.config).slice(0, 1) }))
  return { base, steps: new Pieces(builder, pieces, prepare, handle.sessions) }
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
