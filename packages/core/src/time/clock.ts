import { KeywrightError } from '../errors.js'
import { invalidOption } from '../options.js'

export interface ClockOptions {
  /** The time in Unix milliseconds. Default: `Date.now`. */
  readonly clock?: (() => number) | undefined
}

/** The end of the 48 bits of milliseconds in UUIDs, ULIDs and TypeIDs. */
export const END_MS: number = 2 ** 48

// Looked up at each call, so that fake timers installed later apply.
const systemClock = (): number => Date.now()

export function clockOption({ clock = systemClock }: ClockOptions): () => number {
  if (typeof clock === 'function') return clock
  throw invalidOption('clock must be a function that returns Unix milliseconds.')
}

/** The clock in whole milliseconds. Throws unless that is in `[startMs, endMs)`. */
export function readClock(clock: () => number, startMs: number, endMs: number): number {
  const ms = clock()
  if (typeof ms === 'number' && ms >= startMs && ms < endMs) return Math.floor(ms)
  throw new KeywrightError(
    typeof ms === 'number' && ms >= endMs ? 'KEYS_EXHAUSTED' : 'INVALID_OPTION',
    `The clock reads ${ms}, but these keys hold Unix milliseconds from ${startMs} to ${endMs - 1}. Check the clock and epoch.`,
  )
}
