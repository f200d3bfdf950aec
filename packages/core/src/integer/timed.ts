import { needsDatabase } from '../define.js'
import type { Definition, KeySource, TimeLayout, ValueType } from '../definition.js'
import { integerOption, invalidOption } from '../options.js'
import type { NodeKeyParts, TimeStrategy } from '../strategy.js'
import { type ClockOptions, clockOption } from '../time/clock.js'
import { rangeBy } from '../time/span.js'
import { fixedNode } from './fixed-node.js'
import { composeKey, decomposeKey, endTickOf, nodeRanges, tickAt } from './layout.js'
import { converterTo, type IntegerKeyAs, MAX_INT64, MAX_SAFE } from './value.js'

export interface NodeOptions<As extends ValueType> extends ClockOptions {
  /** This process's own node. Without it, one is leased from the database. */
  readonly node?: number | undefined
  /** The nodes that may be leased, both ends included. Default: the upper half, but for the highest. */
  readonly nodes?: readonly [from: number, to: number] | undefined
  /** When time starts, in Unix milliseconds. Never change it once keys exist. */
  readonly epoch?: number | undefined
  /** The keys' type. A string is decimal. */
  readonly as?: As | undefined
}

export const NODE_OPTIONS: readonly string[] = ['node', 'nodes', 'epoch', 'as', 'clock']

export function epochOption(name: string, epoch: unknown): number {
  return integerOption(name, 'epoch', epoch, 0, 2 ** 48)
}

function sourceOf(name: string, layout: TimeLayout, options: NodeOptions<ValueType>): KeySource {
  const { leased, migration } = nodeRanges(layout)
  const { node, nodes = leased } = options
  if (node !== undefined) {
    if (nodes !== leased) throw invalidOption(`${name}() takes node or nodes, not both.`)
    return { kind: 'fixed-node', layout, node: integerOption(name, 'node', node, 0, migration) }
  }
  if (layout.nodeBits < 2) throw invalidOption(`${name}() needs a node, or 2 node bits.`)
  const from = integerOption(name, 'nodes[0]', nodes?.length === 2 && nodes[0], ...leased)
  const to = integerOption(name, 'nodes[1]', nodes[1], from, leased[1])
  return { kind: 'leased-node', layout, nodes: [from, to], clock: clockOption(options) }
}

/** What all integer keys of time, node and counter share. `read` turns a key into its number. */
export function timed<As extends ValueType>(
  name: string,
  layout: TimeLayout,
  options: NodeOptions<ValueType>,
  as: As,
  read: (key: unknown) => bigint,
): [Definition, Pick<TimeStrategy<IntegerKeyAs<As>, NodeKeyParts>, 'next' | 'inspect' | 'range'>] {
  const source = sourceOf(name, layout, options)
  const convert = converterTo(as)
  const draw =
    source.kind === 'fixed-node' ? fixedNode(layout, source.node, clockOption(options)) : needsDatabase(name)
  const { epochMs, unitMs } = layout
  const max = as === 'number' ? MAX_SAFE : MAX_INT64
  return [
    { valueType: as, column: { kind: 'int64' }, source },
    {
      next: as === 'bigint' ? (draw as () => IntegerKeyAs<As>) : () => convert(draw()),
      inspect(key: unknown): NodeKeyParts {
        const { tick, node, counter } = decomposeKey(layout, read(key))
        return { time: new Date(epochMs + tick * unitMs), node, counter }
      },
      range: rangeBy(epochMs, epochMs + endTickOf(layout) * unitMs, (ms) => {
        const key = composeKey(layout, tickAt(layout, ms + unitMs - 1), 0, 0)
        return key > max ? convert(max) : convert(key)
      }),
    },
  ]
}

/** A layout of milliseconds since 2020 unless told otherwise, then node and counter in `lowBits`. */
export function millisecondLayout(
  name: string,
  { epoch = 1_577_836_800_000 }: NodeOptions<ValueType>,
  timeBits: number,
  lowBits: number,
  nodeBits: number,
  randomCounter: TimeLayout['randomCounter'],
): TimeLayout {
  const counterBits = lowBits - integerOption(name, 'nodeBits', nodeBits, 0, lowBits - 2)
  return {
    epochMs: epochOption(name, epoch),
    unitMs: 1,
    timeBits,
    timeShift: lowBits,
    nodeBits,
    nodeShift: counterBits,
    counterBits,
    counterShift: 0,
    randomCounter,
  }
}
