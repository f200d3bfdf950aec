import type { TimeLayout } from '../definition.js'

export interface KeyFields {
  readonly tick: number
  readonly node: number
  readonly counter: number
}

/** Node numbers, both ends included. */
export type NodeRange = readonly [from: number, to: number]

/** Each field must fit its bits. */
export function composeKey(layout: TimeLayout, tick: number, node: number, counter: number): bigint {
  const low = node * 2 ** layout.nodeShift + counter * 2 ** layout.counterShift
  return (BigInt(tick) << BigInt(layout.timeShift)) | BigInt(low)
}

function bitsOf(key: bigint, shift: number, bits: number): number {
  return Number(BigInt.asUintN(bits, key >> BigInt(shift)))
}

export function decomposeKey(layout: TimeLayout, key: bigint): KeyFields {
  return {
    tick: bitsOf(key, layout.timeShift, layout.timeBits),
    node: bitsOf(key, layout.nodeShift, layout.nodeBits),
    counter: bitsOf(key, layout.counterShift, layout.counterBits),
  }
}

/** The tick that holds a Unix time; negative before the epoch. */
export function tickAt(layout: TimeLayout, ms: number): number {
  return Math.floor((ms - layout.epochMs) / layout.unitMs)
}

/** The first tick that the layout cannot hold, or that would set the sign bit. */
export function endTickOf(layout: TimeLayout): number {
  return 2 ** Math.min(layout.timeBits, 63 - layout.timeShift)
}

/** Who uses which nodes. `leased` is empty below two node bits. */
export function nodeRanges({ nodeBits }: TimeLayout): {
  fixed: NodeRange
  leased: NodeRange
  migration: number
} {
  const count = 2 ** nodeBits
  const half = Math.ceil(count / 2)
  return { fixed: [0, half - 1], leased: [half, count - 2], migration: count - 1 }
}
