// How an online change keeps out of the application's way, on any database.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Pace } from './online.js'

const REPORT_EVERY_MS = 5000
const LONGEST_PAUSE_MS = 1000
const LAG_POLL_MS = 250

/** The size at which the next batch should take `batchMs`. It at most doubles, as one quick batch may be luck. */
export function nextBatchSize(size: number, tookMs: number, batchMs: number, most: number): number {
  return Math.max(1, Math.min(most, 2 * size, Math.round((size * batchMs) / tookMs)))
}

/** How long to let the application work after an attempt that met a lock. Attempts count from 0. */
export function pauseAfter(attempt: number, lockTimeoutMs: number): number {
  const longest = Math.max(LONGEST_PAUSE_MS, lockTimeoutMs)
  return Math.min(lockTimeoutMs * (1 + attempt / 4), longest) * (0.5 + Math.random())
}

/** Tells why a change is waiting, every few seconds at most. */
export class WaitReports {
  readonly #pace: Pace
  #toldAt = Number.NEGATIVE_INFINITY

  constructor(pace: Pace) {
    this.#pace = pace
  }

  /** `reason` is only asked if it is time. */
  async tell(reason: () => string | Promise<string>): Promise<void> {
    if (!this.#pace.onWait || performance.now() - this.#toldAt < REPORT_EVERY_MS) return
    this.#toldAt = performance.now()
    this.#pace.onWait(await reason())
  }
}

/** Returns once the replicas are within the limit, if there is one. */
export async function awaitLag(
  { maxLagMs }: Pace,
  reports: WaitReports,
  readLagMs: () => Promise<number>,
): Promise<void> {
  while (maxLagMs !== undefined) {
    const lagMs = await readLagMs()
    if (lagMs <= maxLagMs) return
    await reports.tell(() => `Waiting for a replica that is ${(lagMs / 1000).toFixed(1)} s behind.`)
    await sleep(LAG_POLL_MS)
  }
}
