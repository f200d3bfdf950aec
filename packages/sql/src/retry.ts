import type { Session } from './connection.js'
import { type Failure, failureOf, retryTransaction } from './failure.js'
import type { Host } from './host.js'
import { type Task, wait } from './task.js'

const CONFLICT_ATTEMPTS = 20
const LONGEST_PAUSE_MS = 250

export function classify<Tx>(host: Host<Tx>, error: unknown): Failure | undefined {
  return failureOf(error) ?? host.failureOf?.(error)
}

/** Pauses for a random time whose bound doubles with each attempt. A synchronous driver goes on at once. */
export function* backOff<Tx>(host: Host<Tx>, attempt: number): Task<void> {
  if (host.synchronous) return
  const pauseMs = Math.random() * Math.min(LONGEST_PAUSE_MS, 2 ** attempt)
  yield* wait(new Promise((resolve) => setTimeout(resolve, pauseMs)))
}

/**
 * Runs `work` again after a deadlock or serialization failure, which leaves nothing behind. In the
 * caller's transaction only the caller can do that, so it throws `RETRY_TRANSACTION`.
 */
export function* retryingConflicts<Tx, T>(
  host: Host<Tx>,
  session: Session<Tx>,
  work: () => Task<T>,
): Task<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return yield* work()
    } catch (error) {
      if (classify(host, error) !== 'retry') throw error
      if (session.inTransaction || attempt === CONFLICT_ATTEMPTS) throw retryTransaction(error)
      yield* backOff(host, attempt)
    }
  }
}
