import { runAsync, type Task, wait } from '@keywright/sql/internal'
import type { DrizzleDb } from '../database.js'
import { wrapOnce } from './changed.js'
import { sessionOf } from './database.js'
import { type BatchPart, batchPartOf, hasPlan, joinParts, type Prepared } from './prepared.js'

/** A query builder. Drizzle 1 also takes prepared queries, which have no `_prepare`. */
interface Item {
  _prepare?(): Prepared
}

type RunBatch = (this: object, items: readonly Item[], ...rest: unknown[]) => Promise<unknown>

/** `db.batch` reads each statement's text and sends it by itself, so it has to follow the plans too. */
export function guardBatches(db: DrizzleDb): void {
  if (!('batch' in db)) return
  wrapOnce<RunBatch>(
    Object.getPrototypeOf(sessionOf(db)),
    'batch',
    (batch) =>
      async function (items, ...rest): Promise<unknown> {
        if (!items.every((item) => item._prepare)) return batch.call(this, items, ...rest)
        const prepared = items.map((item) => item._prepare?.() as Prepared)
        const sendAll = (statements: readonly Prepared[]): Promise<unknown> =>
          batch.call(this, statements.map(asItem), ...rest)
        return prepared.some(hasPlan) ? runAsync(runPlans(prepared, sendAll)) : sendAll(prepared)
      },
  )
}

/** What a session's `batch` takes for a statement that is prepared already. */
export function asItem(statement: Prepared): Item {
  return { _prepare: () => statement }
}

function* runPlans(
  prepared: readonly Prepared[],
  sendAll: (statements: readonly Prepared[]) => Promise<unknown>,
): Task<unknown> {
  const parts: BatchPart[] = []
  for (const each of prepared) parts.push(yield* batchPartOf(each, {}))
  const whole = joinParts(parts)
  try {
    return whole.result((yield* wait(sendAll(whole.statements))) as unknown[])
  } catch (error) {
    throw (yield* whole.explain(error)) ?? error
  }
}
