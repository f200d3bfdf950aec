import type { Session } from './connection.js'
import { retryTransaction } from './failure.js'
import { sql } from './statement.js'
import { type Task, wait } from './task.js'

/**
 * Inside a transaction, takes back all that `work` wrote if it throws, so that the caller may still commit.
 * Going back to the savepoint also takes back whatever else the transaction wrote meanwhile, so `undo` is tried first.
 */
export function* allOrNone<Tx, T>(
  session: Session<Tx>,
  work: () => Task<T>,
  undo?: () => Task<void>,
): Task<T> {
  const release = sql`release savepoint keywright`
  yield* wait(session.execute(sql`savepoint keywright`))
  if (undo) yield* wait(session.execute(sql`savepoint keywright_open`))
  let result: T
  try {
    result = yield* work()
  } catch (error) {
    try {
      // This fails once the transaction has ended, when `undo` could reach the rows of another.
      if (undo) yield* wait(session.execute(sql`release savepoint keywright_open`))
      const isUndone = undo !== undefined && (yield* succeeds(undo))
      if (!isUndone) yield* wait(session.execute(sql`rollback to savepoint keywright`))
      yield* wait(session.execute(release))
    } catch {
      // The transaction has ended already, as after a deadlock on MySQL or a lost connection.
      throw retryTransaction(error)
    }
    throw error
  }
  yield* wait(session.execute(release))
  return result
}

function* succeeds(work: () => Task<void>): Task<boolean> {
  try {
    yield* work()
    return true
  } catch {
    return false
  }
}
