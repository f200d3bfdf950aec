/**
 * A check that reached no row is stale, or its row is gone: a second read tells which. A middleware cannot read in
 * the caller's transaction, so it throws `STALE_VERSION`, and whoever catches that and can read looks further.
 */
import type { KeywrightError } from '@keywright/core'
import { expectedVersionOf, notFound, type Row, staleVersion } from '@keywright/sql/internal'
import { ParamRef, type SelectAst } from '@prisma/orm-postgres/relational-core/ast'
import type { VersionCheck } from './checks.js'
import type { RunValues } from './values.js'

export type ReadRows = (select: SelectAst) => PromiseLike<readonly Row[]>

/** One run of a checked statement. */
export interface CheckedRun {
  readonly check: VersionCheck
  readonly values: RunValues
  readonly expected: number
}

const unexplained = new WeakMap<object, CheckedRun>()

/** Throws `VERSION_REQUIRED` if the version is no whole number. Digits, as from a form, become one. */
export function checkedRun(check: VersionCheck, values: RunValues): CheckedRun {
  const { expected: node } = check
  // An upsert that only inserts does not send its version.
  const given = node.kind === 'prepared-param-ref' ? values.get(node) : node.value
  const expected = expectedVersionOf(check.table, given)
  values.set(node, expected)
  return { check, values, expected }
}

function keyOf({ check, values }: CheckedRun): Row {
  const parts = check.key.map(({ column, value }) => [
    check.table.fields.get(column)?.property,
    values.get(value),
  ])
  return Object.fromEntries(parts)
}

export function missOf(run: CheckedRun): KeywrightError {
  const error = staleVersion(run.check.table, keyOf(run), run.expected)
  unexplained.set(error, run)
  return error
}

/** The exact error for one of `missOf`, and any other as it is. */
export async function explain(error: unknown, read: ReadRows): Promise<unknown> {
  const run = unexplained.get(error as object)
  if (!run) return error
  const { check, values, expected } = run
  const probe = check.probe().rewrite({
    preparedParamRef: (ref) => ParamRef.of(values.get(ref), { codec: ref.codec }) as never,
  })
  let rows: readonly Row[]
  try {
    rows = await read(probe)
  } catch {
    // The write has lost all the same.
    return error
  }
  const [row] = rows
  if (!row) return notFound(check.table, keyOf(run))
  const current = Number(row[check.table.version.column])
  // An equal version belongs to a row that was deleted and made again, or that got there since the write.
  return staleVersion(check.table, keyOf(run), expected, current === expected ? undefined : current)
}
