import { KeywrightError } from '@keywright/core'
import { getTableName, type Table } from 'drizzle-orm'
import { handleFor } from '../handles.js'
import { batchPartOf, type Prepared, queryOf, send, withPlan } from '../hooks/prepared.js'
import type { WriteBuilder } from '../hooks/write-builder.js'

/** For a write that carries a version, which only a handle can check. */
export function notConnected(table: Table): KeywrightError {
  const entity = getTableName(table)
  return new KeywrightError(
    'NOT_CONNECTED',
    `This write to "${entity}" carries a version, and Keywright is not running on its db to check it. Call keywright(db, { schema }) first.`,
    { entity },
  )
}

/**
 * A write that carries a version may be prepared before `keywright()` runs. It is prepared again at its first
 * run with a handle, and refused until then. `shape` is Drizzle's own prepared query, and is never sent.
 */
export function onceConnected(
  builder: WriteBuilder,
  shape: Prepared,
  prepareAgain: () => Prepared,
): Prepared {
  const { table } = builder.config
  let checked: Prepared | undefined
  const current = (): Prepared => {
    if (!handleFor(builder, table)) throw notConnected(table)
    checked ??= prepareAgain()
    return checked
  }
  return withPlan(shape, {
    *run(call) {
      return yield* send(current(), call)
    },
    batch: (values) => batchPartOf(current(), values),
    query: () => queryOf(current()),
  })
}
