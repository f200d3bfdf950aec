import type { Strategy } from '@keywright/core'
import {
  definitionOf,
  endTickOf,
  type KeySource,
  nodeRanges,
  type TimeLayout,
} from '@keywright/core/internal'
import type { Syntax } from '../../catalog/syntax.js'
import { refusal } from '../../refusal.js'
import { randomTextFormat } from './random-text.js'

/** How a strategy's keys are computed in SQL. */
type KeyFormat = RandomFormat | { readonly kind: 'counter' } | TimeFormat

export interface RandomFormat {
  readonly kind: 'random'
  /** The names of the values that `key` reads, each of 60 random bits. */
  readonly noises: readonly string[]
  readonly key: string
}

export interface TimeFormat {
  readonly kind: 'time'
  readonly epochMs: number
  readonly unitMs: number
  readonly endTick: number
  /** How many keys one tick holds. */
  readonly perTick: bigint
  /** Whether `key` uses `noise`, which is 60 random bits. */
  readonly noisy: boolean
  /** An integer or canonical text that is ordered by the tick, and then by the counter. */
  key(tick: string, counter: string, noise: string): string
}

const BASE32 = '0123456789abcdefghjkmnpqrstvwxyz'
const UNIX = { kind: 'time', epochMs: 0, unitMs: 1, endTick: 2 ** 48, perTick: 4096n } as const

const OF_ONE_APPLICATION = 'each belongs to the application that made its row'

/** Why SQL cannot make the keys of the other strategies. */
const OBSTACLES: Partial<Record<KeySource['kind'], string>> = {
  local: "they come from the application's own code or node",
  derived: 'the application computes each from its row',
  partitioned: OF_ONE_APPLICATION,
  'app-id': OF_ONE_APPLICATION,
  'local-id': OF_ONE_APPLICATION,
  database: 'the database makes them only as it inserts rows',
}

/** Throws `MIGRATION_REFUSED` for a strategy whose keys SQL cannot make. */
export function formatOf(syntax: Syntax, strategy: Strategy): KeyFormat {
  const { source, column, base32Head, alphabets } = definitionOf(strategy, 'The option --to')
  if (source.kind === 'hilo' || source.kind === 'pooled') return { kind: 'counter' }
  if (source.kind === 'fixed-node' || source.kind === 'leased-node') {
    const { layout } = source
    const node = nodeRanges(layout).migration
    if (layout.nodeBits === 0 || (source.kind === 'fixed-node' && source.node === node)) {
      throw refusal(
        `Migrations make ${strategy.name} keys under the highest node, which the application must leave free. Give the layout node bits, and the application a lower node.`,
      )
    }
    return integerFormat(layout, node)
  }
  if (alphabets && column.kind === 'text')
    return { kind: 'random', ...randomTextFormat(syntax, strategy.name, column.length, alphabets) }
  if (strategy.name === 'uuidv4') return { kind: 'random', noises: [], key: syntax.randomUuid }
  if (strategy.name === 'uuidv6') return uuidv6Format(syntax)
  if (strategy.name === 'reverseTicks') return reverseTicksFormat(syntax)
  if (strategy.name === 'uuidv7') return uuidv7Format(syntax)
  if (strategy.name === 'ulid') return base32Format(syntax, '', BASE32.toUpperCase())
  if (strategy.name === 'typeid') return base32Format(syntax, base32Head ?? '', BASE32)
  throw refusal(
    `A migration cannot make ${strategy.name} keys in SQL, as ${OBSTACLES[source.kind]}. Choose a strategy that makes keys on its own, such as uuidv7, flake53 or hilo.`,
  )
}

/** Sums and products, as MySQL's bit operators are unsigned. */
function integerFormat(layout: TimeLayout, node: number): TimeFormat {
  const weight = (shift: number): bigint => 2n ** BigInt(shift)
  // An application that still reads keys as numbers rounds them, and among consecutive keys it would then write to
  // another row. Past 2^53 a number is always even, also as JavaScript prints it, so these keys are odd.
  const rounds = BigInt(endTickOf(layout)) * weight(layout.timeShift) > weight(53)
  const isOdd = rounds && layout.counterShift === 0 && layout.counterBits > 0
  const low = (counter: string): string =>
    isOdd ? `${counter} * 2 + 1` : `${counter} * ${weight(layout.counterShift)}`
  return {
    kind: 'time',
    epochMs: layout.epochMs,
    unitMs: layout.unitMs,
    endTick: endTickOf(layout),
    perTick: weight(layout.counterBits - (isOdd ? 1 : 0)),
    noisy: false,
    key: (tick, counter) =>
      `${tick} * ${weight(layout.timeShift)} + ${BigInt(node) * weight(layout.nodeShift)} + ${low(counter)}`,
  }
}

/** The counter takes the 12 bits after the version; the variant and 62 random bits are those of a version 4. */
function uuidv7Format(syntax: Syntax): TimeFormat {
  return {
    ...UNIX,
    noisy: false,
    key: (tick, counter) =>
      syntax.concat([
        syntax.hex(syntax.divide(tick, 65536), 8),
        "'-'",
        syntax.hex(`${tick} % 65536`, 4),
        "'-7'",
        syntax.hex(counter, 3),
        `substr(${syntax.randomUuid}, 19)`,
      ]),
  }
}

/** The time counts steps of 100 ns from 1582, and the counter takes those within a millisecond. */
function uuidv6Format(syntax: Syntax): TimeFormat {
  return {
    ...UNIX,
    endTick: 100_000_000_000_000,
    noisy: true,
    key(tick, counter, noise) {
      const time = `((${tick} + 12219292800000) * 10000 + ${counter})`
      return syntax.concat([
        syntax.hex(`(${time} >> 28)`, 8),
        "'-'",
        syntax.hex(`((${time} >> 12) & 65535)`, 4),
        "'-6'",
        syntax.hex(`(${time} & 4095)`, 3),
        `substr(${syntax.randomUuid}, 19, 6)`,
        // The multicast bit marks the node as random.
        syntax.hex(`((${noise} & ${2 ** 48 - 1}) | ${2 ** 40})`, 12),
      ])
    },
  }
}

/** The steps of 100 ns that are left until the year 10000, a falling count and random digits. */
function reverseTicksFormat(syntax: Syntax): TimeFormat {
  return {
    ...UNIX,
    // Later times would need leading zeros.
    endTick: 150_000_000_000_000,
    noisy: true,
    key: (tick, counter, noise) =>
      syntax.concat([
        `((253402300800000 - ${tick}) * 10000 - 1)`,
        "'-'",
        syntax.hex(`(${2 ** 32 - 1} - ${counter})`, 8),
        syntax.hex(noise, 16),
      ]),
  }
}

/** The bits of a UUIDv7 in base 32, which is what a TypeID holds and is also a valid ULID. */
function base32Format(syntax: Syntax, head: string, alphabet: string): TimeFormat {
  const digits = (value: string, count: number): string[] =>
    Array.from({ length: count }, (_, at) =>
      syntax.charAt(`'${alphabet}'`, `((${value} >> ${5 * (count - 1 - at)}) & 31) + 1`),
    )
  return {
    ...UNIX,
    noisy: true,
    key: (tick, counter, noise) =>
      syntax.concat([
        syntax.literal(head),
        ...digits(tick, 10),
        ...digits(`(${0x70008} + ${counter} * 16)`, 4),
        ...digits(noise, 12),
      ]),
  }
}
