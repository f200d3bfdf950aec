import { flake53, type Strategy, snowflake, tsid } from '@keywright/core'
import { decomposeKey, definitionOf, type TimeLayout } from '@keywright/core/internal'
import { type FieldSizes, type Reading, splitBits } from './reading.js'

const SNOWFLAKES = ['twitter', 'discord', 'instagram', 'sonyflake'] as const

/** Any small number decodes to the first moments of an epoch, which says nothing about it. */
const EARLIEST_MS = 3_600_000

export function layoutOf(strategy: Strategy): TimeLayout | undefined {
  const { source } = definitionOf(strategy)
  return 'layout' in source ? source.layout : undefined
}

export function readTimed(strategy: Strategy, layout: TimeLayout, key: bigint, variant?: string): Reading {
  const { tick, node, counter } = decomposeKey(layout, key)
  const low: FieldSizes = Object.entries({ node: layout.nodeBits, counter: layout.counterBits })
  const text = strategy.format(key)
  return {
    format: strategy.name,
    variant,
    text,
    ...(text === String(key) ? {} : { key }),
    time: new Date(layout.epochMs + tick * layout.unitMs),
    node,
    counter,
    layout: splitBits(key, [
      ['time', layout.timeBits],
      ...(layout.counterShift === 0 ? low : low.toReversed()),
    ]),
  }
}

export function readTsidText(text: string): Reading[] {
  const ids = tsid()
  return text.length === 13 ? [readTimed(ids, layoutOf(ids) as TimeLayout, ids.parse(text))] : []
}

/** A decimal number under each built-in layout, and as the plain count that it may also be. */
export function readDecimal(text: string): Reading[] {
  if (!/^\d{1,20}$/.test(text)) return []
  const key = BigInt(text)
  const candidates: [Strategy, string?][] = [
    [tsid()],
    ...SNOWFLAKES.map((layout): [Strategy, string] => [snowflake({ layout }), layout]),
    [flake53()],
  ]
  const timed = candidates.flatMap(([strategy, variant]) => {
    const layout = layoutOf(strategy) as TimeLayout
    const tick = key >> BigInt(layout.timeShift)
    const fits = tick < 2 ** layout.timeBits && Number(tick) * layout.unitMs >= EARLIEST_MS
    return fits ? readTimed(strategy, layout, key, variant) : []
  })
  const note = 'Keys of hilo, pooled, partitioned and identity are plain numbers, and hold no time.'
  return key < 2n ** 63n ? [...timed, { format: 'counter', text: String(key), layout: [], note }] : timed
}
