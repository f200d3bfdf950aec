import type { TimeLayout } from '../definition.js'
import { Ticker } from '../time/ticker.js'
import { composeKey, endTickOf } from './layout.js'

/** Strictly rising keys of one node, stamped only with ticks in `[startTick, endTick)`. */
export class Sequencer extends Ticker {
  declare readonly layout: TimeLayout
  declare readonly node: number
  declare private readonly step: bigint
  declare private readonly last: BigInt64Array

  constructor(
    layout: TimeLayout,
    node: number,
    startTick: number,
    endTick: number,
    maxBorrowTicks = Infinity,
  ) {
    super({
      maxCounter: 2 ** layout.counterBits - 1,
      seed: layout.randomCounter,
      startTick: Math.max(startTick, 0),
      endTick: Math.min(endTick, endTickOf(layout)),
      maxBorrowTicks,
    })
    this.layout = layout
    this.node = node
    this.step = composeKey(layout, 0, 0, 1)
    this.last = new BigInt64Array(1)
  }

  /**
   * The next key, or `undefined`, with nothing changed, if `nowTick` is past the window or the window is full.
   * A wrong clock can waste a window but cannot escape it.
   */
  next(nowTick: number): bigint | undefined {
    const { tick, last } = this
    if (!this.advance(nowTick)) return undefined
    last[0] =
      this.tick === tick
        ? BigInt.asIntN(64, (last[0] as bigint) + this.step)
        : composeKey(this.layout, this.tick, this.node, this.counter)
    return last[0]
  }
}
