import type { TimeLayout } from '../definition.js'
import { processWide } from '../process-wide.js'
import { readClock } from '../time/clock.js'
import { MAX_BORROW_MS, ranAhead } from '../time/ticker.js'
import { endTickOf, tickAt } from './layout.js'
import { Sequencer } from './sequencer.js'

/** A node's keys. All generators of one layout and node in a process share one sequence. */
export function fixedNode(layout: TimeLayout, node: number, clock: () => number): () => bigint {
  const { epochMs, unitMs } = layout
  const endMs = epochMs + endTickOf(layout) * unitMs
  // Copies of this package of any version meet here, so this name and `next(nowTick)` must not change.
  const sequencer = processWide<Pick<Sequencer, 'next'>>(
    `node.${[epochMs, unitMs, endMs, layout.timeShift, layout.nodeShift, layout.nodeBits, node]}`,
    new Sequencer(layout, node, 0, Infinity, MAX_BORROW_MS / unitMs),
  )
  return () => sequencer.next(tickAt(layout, readClock(clock, epochMs, endMs))) ?? ranAhead()
}
