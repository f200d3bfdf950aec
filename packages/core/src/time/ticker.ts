import { KeywrightError } from '../errors.js'
import { randomWord } from '../random.js'

/** How far a burst may run ahead of the latest time that the clock has shown. */
export const MAX_BORROW_MS = 60_000

export interface TickerLimits {
  readonly maxCounter: number
  /** The bits of the counter that start at random in each tick that the clock reaches. */
  readonly seedMask: number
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
    const { endTick, maxBorrowTicks, seedMask } = this.limits
    const tick = Math.max(nowTick, this.tick + 1)
    const clockTick = Math.max(nowTick, this.clockTick)
    if (!(tick < endTick && tick - clockTick <= maxBorrowTicks)) return false
    this.counter = seedMask !== 0 && tick === nowTick ? randomWord() & seedMask : 0
    this.tick = tick
    this.clockTick = clockTick
    return true
  }
}

export function ranAhead(): never {
  throw new KeywrightError(
    'KEYS_EXHAUSTED',
    'Keys are a minute ahead of the clock, or at the end of their format. Wait, or check the clock.',
  )
}
