import { KeywrightError } from '../errors.js'

/** How far a burst may run ahead of the latest time that the clock has shown. */
export const MAX_BORROW_MS = 60_000

export interface TickerLimits {
  readonly maxCounter: number
  /** Gives the counter's first bits in each tick that the clock reaches. A borrowed tick starts at zero. */
  readonly seed: false | (() => number)
  readonly startTick: number
  readonly endTick: number
  readonly maxBorrowTicks: number
}

/** A (tick, counter) pair that rises strictly whatever the clock does, inside `[startTick, endTick)`. */
export class Ticker {
  // Declared only: a field that starts as `undefined` would box every number stored in it.
  /** The last tick used; `startTick - 1` before the first. */
  declare tick: number
  declare counter: number
  declare private clockTick: number
  declare readonly limits: TickerLimits

  constructor(limits: TickerLimits) {
    this.tick = limits.startTick - 1
    this.counter = limits.maxCounter
    this.clockTick = limits.startTick
    this.limits = limits
  }

  /** Moves to the next pair; a full counter borrows the next tick. If none is left, changes nothing. */
  advance(nowTick: number): boolean {
    if (nowTick <= this.tick && this.counter < this.limits.maxCounter) {
      this.counter++
      return true
    }
    const { endTick, maxBorrowTicks, maxCounter, seed } = this.limits
    const tick = Math.max(nowTick, this.tick + 1)
    const clockTick = Math.max(nowTick, this.clockTick)
    if (!(tick < endTick && tick - clockTick <= maxBorrowTicks)) return false
    this.counter = seed && tick === nowTick ? seed() & maxCounter : 0
    this.tick = tick
    this.clockTick = clockTick
    return true
  }
}

export function ranAhead(): never {
  throw new KeywrightError(
    'KEYS_EXHAUSTED',
    'The keys are a minute ahead of the clock, or used up. Wait, or check the clock.',
  )
}
