import { KeywrightError } from '../errors.js'
import { invalidOption } from '../options.js'

export interface ClockOptions {
  /** The time in Unix milliseconds. Default: `Date.now`. */
  readonly clock?: (() => number) | undefined
}

/** The end of the 48 bits of milliseconds in UUIDs, ULIDs and TypeIDs. */
export const END_MS = 0x1_0000_0000_0000

// `Date.now` is looked up at each call, so that fake timers installed later apply.
export function clockOption({ clock = () => Date.now() }: ClockOptions): () => number {
  if (typeof clock === 'function') return clock
  throw invalidOption('clock must be a function.')
}

/** The clock in whole milliseconds. Throws unless that is in `[startMs, endMs)`. */
export function readClock(clock: () => number, startMs: number, endMs: number): number {
  const ms = clock()
  if (typeof ms === 'number' && ms >= startMs && ms < endMs) return Math.floor(ms)
  throw new KeywrightError(
    ms >= endMs ? 'KEYS_EXHAUSTED' : 'INVALID_OPTION',
    `The clock must be from ${startMs} to ${endMs - 1}, not ${ms}. Check the clock and epoch.`,
  )
}
