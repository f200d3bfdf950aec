import { type CopyingSession, errnoOf } from './session.js'

const DUPLICATE_KEY = 1062

/** After so many tries in a row, no writer is passing a value around: two rows really have it. */
const MOST_TRIES = 20

/**
 * Runs a transaction that adds rows to a copy. A unique value may have moved to one of them from a row that the copy
 * still has as it was. That row is in the log, so `evict` takes it out. No row is ever replaced silently.
 */
export async function withoutStaleRows<T>(
  session: CopyingSession,
  evict: readonly string[],
  work: () => Promise<T>,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await session.retry(work)
    } catch (error) {
      if (errnoOf(error) !== DUPLICATE_KEY || tries === MOST_TRIES) throw error
      await session.retry(() => session.run(evict))
    }
  }
}
