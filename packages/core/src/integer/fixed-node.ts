import type { TimeLayout } from '../definition.js'
import { readClock } from '../time/clock.js'
import { MAX_BORROW_MS, ranAhead } from '../time/ticker.js'
import { endTickOf, tickAt } from './layout.js'
import { Sequencer } from './sequencer.js'

// Copies of this package of any version meet here, so `next(nowTick)` and the map's keys must not change.
const SEQUENCERS: unique symbol = Symbol.for('keywright.sequencers')

/** A node's keys. All generators of one layout and node in a process share one sequence. */
export function fixedNode(layout: TimeLayout, node: number, clock: () => number): () => bigint {
  const { epochMs, unitMs } = layout
  const endTick = endTickOf(layout)
  const endMs = epochMs + endTick * unitMs
  const shared = globalThis as { [SEQUENCERS]?: Map<string, Pick<Sequencer, 'next'>> }
  shared[SEQUENCERS] ??= new Map()
  const id = [epochMs, unitMs, endTick, layout.timeShift, layout.nodeShift, layout.nodeBits, node].join()
  const sequencer =
    shared[SEQUENCERS].get(id) ?? new Sequencer(layout, node, 0, endTick, MAX_BORROW_MS / unitMs)
  shared[SEQUENCERS].set(id, sequencer)
  return () => sequencer.next(tickAt(layout, readClock(clock, epochMs, endMs))) ?? ranAhead()
}
