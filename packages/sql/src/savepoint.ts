/**
 * Several statements in a caller's transaction, of which all or none stay. The caller may catch a failure and
 * commit, and may have other calls under way on the same transaction. Going back to a savepoint would take those
 * calls' writes back too, so it is the last resort, and never goes unnoticed.
 */
import type { Session } from './connection.js'
import type { Dialect } from './dialect/dialect.js'
import { retryTransaction } from './failure.js'
import { type Statement, sql } from './statement.js'
import { run, runSync, type Task, wait } from './task.js'

const RELEASE: Statement = sql`release savepoint keywright`

export interface UndoableWork<Tx, T> {
  work(session: Session<Tx>): Task<T>
  /** Takes back what `work` has written so far, and nothing else. */
  undo?(session: Session<Tx>): Task<void>
}

export function allOrNone<Tx, T>(
  dialect: Dialect,
  session: Session<Tx>,
  steps: UndoableWork<Tx, T>,
): Task<T> {
  if (session.nest) return wait(session.nest(() => runSync(steps.work(session))))
  if (!session.alone || dialect.errorAbortsTransaction) return attempt(dialect, session, steps)
  return wait(session.alone((own) => run(attempt(dialect, own, steps))))
}

function* attempt<Tx, T>(dialect: Dialect, session: Session<Tx>, steps: UndoableWork<Tx, T>): Task<T> {
  yield* wait(session.execute(sql`savepoint keywright`))
  if (steps.undo) yield* wait(session.execute(sql`savepoint keywright_open`))
  let result: T
  try {
    result = yield* steps.work(session)
  } catch (error) {
    const isOpen = yield* succeeds(takeBack(dialect, session, steps, error))
    // On PostgreSQL any failed statement ends a transaction. Elsewhere a deadlock or a lost connection has.
    throw isOpen || dialect.errorAbortsTransaction ? error : retryTransaction(error)
  }
  yield* wait(session.execute(RELEASE))
  return result
}

/** Throws if the transaction has ended. */
function* takeBack<Tx, T>(
  dialect: Dialect,
  session: Session<Tx>,
  { undo }: UndoableWork<Tx, T>,
  cause: unknown,
): Task<void> {
  // This fails once the transaction has ended, when `undo` could reach the rows of another.
  if (undo) yield* wait(session.execute(sql`release savepoint keywright_open`))
  const isUndone = undo !== undefined && (yield* succeeds(undo(session)))
  if (!isUndone) {
    yield* wait(session.spoil?.(cause))
    if (dialect.errorAbortsTransaction) return
    yield* wait(session.execute(sql`rollback to savepoint keywright`))
  }
  yield* wait(session.execute(RELEASE))
}

function* succeeds(task: Task<void>): Task<boolean> {
  try {
    yield* task
    return true
  } catch {
    return false
  }
}
