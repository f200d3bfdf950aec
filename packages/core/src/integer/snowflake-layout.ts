import type { TimeLayout } from '../definition.js'
import { checkOptions, choiceOption, integerOption, invalidOption } from '../options.js'
import { epochOption } from './timed.js'

export interface SnowflakeLayout {
  /** In Unix milliseconds. The `epoch` option overrides it. */
  readonly epochMs?: number | undefined
  /** The length of one tick. Default: 1. */
  readonly unitMs?: number | undefined
  /** From the highest bits down: `time`, then `sequence` before or after the fields that make up the node. */
  readonly fields: readonly (readonly [name: string, bits: number])[]
}

export type SnowflakeLayoutName = 'twitter' | 'discord' | 'instagram' | 'sonyflake'

type PlacedField = readonly [name: string, shift: number, bits: number]

const PRESETS: Record<SnowflakeLayoutName, [epochMs: number, unitMs: number, Record<string, number>]> = {
  twitter: [1_288_834_974_657, 1, { time: 41, datacenter: 5, worker: 5, sequence: 12 }],
  discord: [1_420_070_400_000, 1, { time: 42, worker: 5, process: 5, sequence: 12 }],
  instagram: [1_314_220_021_721, 1, { time: 41, shard: 13, sequence: 10 }],
  sonyflake: [1_409_529_600_000, 10, { time: 39, sequence: 8, machine: 16 }],
}

function preset(name: unknown): SnowflakeLayout {
  const names = Object.keys(PRESETS) as SnowflakeLayoutName[]
  const [epochMs, unitMs, fields] = PRESETS[choiceOption('snowflake', 'layout', name, names)]
  return { epochMs, unitMs, fields: Object.entries(fields) }
}

function badFields(): never {
  throw invalidOption(
    'snowflake(): fields must be [name, bits] pairs: time, then node and sequence, in 64 bits.',
  )
}

/** The fields with their shifts, from the lowest bits up. */
function place(fields: SnowflakeLayout['fields']): PlacedField[] {
  if (!Array.isArray(fields)) badFields()
  const placed: PlacedField[] = []
  let shift = 0
  for (const field of [...fields].reverse()) {
    const [name, bits] = Array.isArray(field) ? field : badFields()
    if (placed.some(([other]) => other === name)) badFields()
    placed.push([name, shift, integerOption('snowflake', name, bits, 1, name === 'time' ? 48 : 30)])
    shift += bits
    if (shift > 64) badFields()
  }
  if (placed.at(-1)?.[0] === 'unused') placed.pop()
  return placed
}

export function resolveLayout(
  given: SnowflakeLayout | SnowflakeLayoutName,
  epoch: number | undefined,
): TimeLayout {
  const layout = typeof given === 'object' ? given : preset(given)
  checkOptions('snowflake', layout, ['epochMs', 'unitMs', 'fields'])
  const fields = place(layout.fields)
  const [top, timeShift, timeBits] = fields.pop() ?? badFields()
  const counterIsLow = fields[0]?.[0] === 'sequence'
  const [name, counterShift, counterBits] = (counterIsLow ? fields.shift() : fields.pop()) ?? badFields()
  if (top !== 'time' || name !== 'sequence') badFields()
  return {
    epochMs: epochOption('snowflake', epoch ?? layout.epochMs),
    unitMs: integerOption('snowflake', 'unitMs', layout.unitMs ?? 1, 1, 1000),
    timeBits,
    timeShift: integerOption('snowflake', 'bits below time', timeShift, 1, 40),
    nodeBits: integerOption('snowflake', 'node bits', timeShift - counterBits, 0, 30),
    nodeShift: counterIsLow ? counterBits : 0,
    counterBits,
    counterShift,
    randomCounter: false,
  }
}
