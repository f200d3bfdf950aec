import type { Session } from './connection.js'
import { retryTransaction } from './failure.js'
import { sql } from './statement.js'
import { type Task, wait } from './task.js'

/** Inside a transaction, takes back all that `work` wrote if it throws, so that the caller may still commit. */
export function* allOrNone<Tx, T>(session: Session<Tx>, work: () => Task<T>): Task<T> {
  const release = sql`release savepoint keywright`
  yield* wait(session.execute(sql`savepoint keywright`))
  let result: T
  try {
    result = yield* work()
  } catch (error) {
    try {
      yield* wait(session.execute(sql`rollback to savepoint keywright`))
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
