import { KeywrightError } from '@keywright/core'
import { endTickOf, type TimeLayout, tickAt } from '@keywright/core/internal'

/** No window ends further ahead of the database's clock. So this is also how far a lost window can reach. */
export const MOST_AHEAD_MS = 180_000

/** The part of a node's time that one process may stamp, in ticks. */
export interface Window {
  /** When to lease again. */
  readonly renewTick: number
  /** The clock moves keys no further than this. The rest is a reserve, which only keys use up. */
  readonly tailTick: number
  readonly endTick: number
}

/** The window that starts at `startTick` and has room for `count` keys beyond its span. */
export function planWindow(layout: TimeLayout, startTick: number, spanMs: number, count: number): Window {
  const span = Math.ceil(spanMs / layout.unitMs)
  const tailTick = startTick + Math.floor(span * 0.75)
  const wanted = startTick + span + 1 + Math.ceil(count / 2 ** layout.counterBits)
  const endTick = Math.min(wanted, endTickOf(layout))
  if (tailTick + 1 >= endTick) {
    throw new KeywrightError(
      'KEYS_EXHAUSTED',
      'These keys have reached the end of the time that their layout can hold. Check the clock of the database, or re-key to another layout.',
    )
  }
  return { renewTick: startTick + Math.floor(span / 2), tailTick, endTick }
}

/** The tick of the database's clock. */
export function databaseTick(layout: TimeLayout, nowMs: number): number {
  if (nowMs >= layout.epochMs) return tickAt(layout, nowMs)
  throw new KeywrightError(
    'INVALID_OPTION',
    `The database's clock reads ${nowMs}, before the epoch ${layout.epochMs} of these keys. Check the clock and epoch.`,
  )
}

export function startMsOf(layout: TimeLayout, tick: number): number {
  return layout.epochMs + tick * layout.unitMs
}

/** The first tick that lies wholly at or after a time. */
export function firstTickFrom(layout: TimeLayout, ms: number): number {
  return Math.ceil((ms - layout.epochMs) / layout.unitMs)
}
