/**
 * A checked write has the expected version in its own condition, so that a success costs one statement.
 * This file notices when such a write has changed no row, and finds out why.
 */
import {
  causesOf,
  expectedVersionOf,
  notFound,
  type Row,
  staleVersion,
  type Task,
  uncheckable,
} from '@keywright/sql/internal'
import { type Column, is, Placeholder, type SQL, sql, type Table } from 'drizzle-orm'
import type { Query } from '../database.js'
import type { OpenHandle } from '../handles.js'
import {
  type BatchPart,
  batchPartOf,
  joinParts,
  type Prepared,
  type PreparedCall,
  send,
  type Values,
  type WritePlan,
  withPlan,
} from '../hooks/prepared.js'
import {
  contentOf,
  type Prepare,
  rewritten,
  valueIn,
  type WriteBuilder,
  type WriteSession,
} from '../hooks/write-builder.js'
import { rowsFrom, uncached } from '../rows/rows-from.js'
import { countOf } from '../sessions/results.js'
import { ONE_ROW } from '../syntax.js'

/** What a write expects to find. */
export interface WriteCheck {
  readonly handle: OpenHandle
  readonly place: WriteSession
  readonly table: Table
  readonly versionColumn: Column
  /** The cell with the expected version. */
  readonly version: unknown
  /** The cells that name the row in an error. */
  readonly key: Row
  /** Finds the row at any version. */
  readonly filter: SQL
  /** Whether the write changes a row exactly if `filter` finds one at the expected version. */
  readonly foreseeable: boolean
  /** Whether the write has a condition of its own, under which it may rightly leave the row as it is. */
  readonly optional: boolean
  /** Whether that condition has the version. A stale one then shows in the result, and only a missing row throws. */
  readonly inFilter: boolean
}

/** `filter`, and the condition that the row has the expected version. */
export function isCurrent(check: WriteCheck, filter: SQL = check.filter): SQL {
  const { handle, table, versionColumn, version } = check
  const checked = (value: unknown): number => expectedVersionOf(handle.model(table), value)
  const given = contentOf(version)
  const expected = is(given, Placeholder) ? sql.param(given, { mapToDriverValue: checked }) : checked(given)
  return sql`(${filter}) and ${versionColumn} = ${expected}`
}

export function expectedIn({ handle, table, version }: WriteCheck, values: Values): number {
  return expectedVersionOf(handle.model(table), valueIn(version, values))
}

/** Prepares a write that throws `STALE_VERSION` or `NOT_FOUND` if it changes no row. */
export function prepareChecked(builder: WriteBuilder, prepare: Prepare, check: WriteCheck): Prepared {
  const shownBy = builder.config.returning
    ? 'rows'
    : check.handle.sessions.reportsCounts
      ? 'count'
      : 'added rows'
  const prepared = prepare(
    shownBy === 'added rows' ? rewritten(builder, {}).returning({ matched: sql`1` }) : builder,
  )
  return withPlan(prepared, new CheckedPlan(prepared, check, shownBy))
}

/** What tells whether a write changed its row. Added rows are those of a `returning` that the caller did not ask for. */
type ShownBy = 'count' | 'rows' | 'added rows'

class CheckedPlan implements WritePlan {
  readonly #prepared: Prepared
  readonly #check: WriteCheck
  readonly #shownBy: ShownBy

  constructor(prepared: Prepared, check: WriteCheck, shownBy: ShownBy) {
    this.#prepared = prepared
    this.#check = check
    this.#shownBy = shownBy
  }

  *run(call: PreparedCall): Task<unknown> {
    const check = this.#check
    const expected = expectedIn(check, call.values)
    const { changed, result } = yield* this.#write(call)
    if (changed) return result
    const current = yield* currentVersion(check, call.values)
    if (check.optional && current === expected) return result
    if (check.inFilter && current !== undefined) return result
    throw missOf(check, call.values, current)
  }

  batch(values: Values): Task<BatchPart> {
    return inBatch(this.#prepared, this.#check, values)
  }

  query(): never {
    throw unseenResult(this.#check)
  }

  /** Runs the write by a method whose result shows what it changed, and answers as the caller's method would. */
  *#write({ method: asked, values, rest }: PreparedCall): Task<{ changed: boolean; result: unknown }> {
    const prepared = this.#prepared
    const { sessions } = this.#check.handle
    const nothing = asked === 'get' ? undefined : []
    if (this.#shownBy === 'count' || (asked === 'run' && sessions.reportsCounts)) {
      const method = prepared.run ? 'run' : 'execute'
      const result = yield* send(prepared, { method, values, rest })
      // With `returning`, libsql reports the rows and a count of 0.
      const changed =
        countOf(result, sessions.driver.dialect) > 0 || Boolean((result as { rows?: unknown[] }).rows?.length)
      return { changed, result: asked === method ? result : nothing }
    }
    const rowsMethod = prepared.run ? 'all' : 'execute'
    const method = asked === 'values' ? 'values' : rowsMethod
    const rows = (yield* send(prepared, { method, values, rest })) as unknown[]
    const result = asked === 'get' ? rows[0] : rows
    return { changed: rows.length > 0, result: this.#shownBy === 'added rows' ? nothing : result }
  }
}

/** For a write whose SQL is taken out of Keywright's hands. */
export function unseenResult({ handle, table }: WriteCheck): Error {
  return uncheckable(
    handle.model(table),
    'it is sent as a part of something else, where Keywright cannot see whether it changed its row',
    'Await it by itself, or put the version in its filter and look at the result.',
  )
}

/** The version of the row as the next write would find it, or `undefined` if it is gone. */
export function* currentVersion(check: WriteCheck, values: Values): Task<number | undefined> {
  const { sessions, engine } = check.handle
  const hidden = engine.host.dialect.snapshotHidesCommits && sessions.at(check.place).inTransaction
  const read = selectVersion(check, check.filter)
  const query = uncached(hidden ? read.for('update') : read)
  const [row] = yield* rowsFrom(query, sessions.driver.dialect, values)
  return row && Number(row.version)
}

export function missOf(
  check: WriteCheck,
  values: Values,
  current: number | undefined,
  cause?: unknown,
): Error {
  const model = check.handle.model(check.table)
  const key = Object.fromEntries(
    Object.entries(check.key).map(([part, cell]) => [part, valueIn(cell, values)]),
  )
  const expected = expectedIn(check, values)
  // Version 0 expects no row, so its write can only have missed because there was one.
  if (current === undefined && expected > 0) return notFound(model, key, cause)
  return staleVersion(model, key, expected, current === expected ? undefined : current, cause)
}

function selectVersion({ handle, place, table, versionColumn }: WriteCheck, where: SQL): Query {
  return handle.sessions.databaseAt(place).select({ version: versionColumn }).from(table).where(where)
}

/**
 * A batch has committed by the time its results are seen. So a select goes along with the write and fails
 * if that misses, which takes the whole batch back.
 */
function* inBatch(prepared: Prepared, check: WriteCheck, values: Values): Task<BatchPart> {
  const { sessions } = check.handle
  const { syntax } = sessions
  if (check.inFilter && expectedIn(check, values) === 0) return yield* batchPartOf(prepared, values)
  const id = crypto.randomUUID()
  const missed = missInBatch(check)
  // In two halves, so that an error that quotes the statement does not hold the mark.
  const failure = syntax.failIf(missed, sql`'keywright-' || ${sql.raw(`'${id}'`)}`)
  const select = sessions.databaseAt(check.place).select({ failure }).from(ONE_ROW)
  const guard = yield* batchPartOf(uncached(select)._prepare(), values)
  const write = yield* batchPartOf(prepared, values)
  const parts = syntax.countsLastWrite ? [write, guard] : [guard, write]
  const both = joinParts(parts)
  return {
    statements: both.statements,
    result: (results) => (both.result(results) as unknown[])[parts.indexOf(write)],
    *explain(error): Task<Error | undefined> {
      if (!causesOf(error).some((link) => String(link.message).includes(`keywright-${id}`))) return undefined
      return missOf(check, values, yield* currentVersion(check, values), error)
    },
  }
}

/** The condition under which a write has to take its batch back. */
function missInBatch(check: WriteCheck): SQL {
  const { syntax } = check.handle.sessions
  const find = (where: SQL): SQL => {
    const found = selectVersion(check, where)
    return sql`${syntax.lockRows ? found.for('update') : found}`
  }
  if (check.inFilter) return sql`not exists ${find(check.filter)}`
  if (!check.optional && (check.foreseeable || syntax.countsLastWrite))
    return syntax.missed(find(isCurrent(check)))
  throw uncheckable(
    check.handle.model(check.table),
    'a batch could not be taken back if this write changed no row',
    'Run it outside the batch.',
  )
}
