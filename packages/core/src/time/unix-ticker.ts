import { randomWord } from '../random.js'
import { END_MS } from './clock.js'
import { MAX_BORROW_MS, Ticker } from './ticker.js'

/** A ticker over Unix milliseconds. */
export function unixTicker(
  maxCounter: number,
  endTick: number = END_MS,
  seed: false | (() => number) = false,
): Ticker {
  return new Ticker({ maxCounter, seed, startTick: 0, endTick, maxBorrowTicks: MAX_BORROW_MS })
}

/** UUIDv7's 26-bit counter. Its top bit starts clear, which leaves 33 million keys in each millisecond. */
export function v7Ticker(): Ticker {
  return unixTicker(2 ** 26 - 1, END_MS, () => randomWord() >>> 7)
}
