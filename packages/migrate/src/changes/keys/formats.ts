import type { Strategy } from '@keywright/core'
import { definitionOf, endTickOf, nodeRanges, type TimeLayout } from '@keywright/core/internal'
import type { Syntax } from '../../catalog/syntax.js'
import { refusal } from '../../refusal.js'

/** How a strategy's keys are computed in SQL. */
type KeyFormat = { readonly kind: 'random'; readonly key: string } | { readonly kind: 'counter' } | TimeFormat

export interface TimeFormat {
  readonly kind: 'time'
  readonly epochMs: number
  readonly unitMs: number
  readonly endTick: number
  /** How many keys one tick holds. */
  readonly perTick: bigint
  /** Whether `key` uses `noise`, which is 60 random bits. */
  readonly noisy: boolean
  /** An integer or canonical text that rises with the tick, and then with the counter. */
  key(tick: string, counter: string, noise: string): string
}

const BASE32 = '0123456789abcdefghjkmnpqrstvwxyz'
const UNIX = { kind: 'time', epochMs: 0, unitMs: 1, endTick: 2 ** 48, perTick: 4096n } as const

/** Throws `MIGRATION_REFUSED` for a strategy whose keys SQL cannot make. */
export function formatOf(syntax: Syntax, strategy: Strategy): KeyFormat {
  const { source, base32Head } = definitionOf(strategy, 'The option --to')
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
  if (strategy.name === 'uuidv4') return { kind: 'random', key: syntax.randomUuid }
  if (strategy.name === 'uuidv7') return uuidv7Format(syntax)
  if (strategy.name === 'ulid') return base32Format(syntax, '', BASE32.toUpperCase())
  if (strategy.name === 'typeid') return base32Format(syntax, base32Head ?? '', BASE32)
  throw refusal(
    `A migration cannot make ${strategy.name} keys in SQL. Choose tsid, snowflake, flake53, uuidv4, uuidv7, ulid, typeid or hilo.`,
  )
}

/** Sums and products, as MySQL's bit operators are unsigned. */
function integerFormat(layout: TimeLayout, node: number): TimeFormat {
  const weight = (shift: number): bigint => 2n ** BigInt(shift)
  return {
    kind: 'time',
    epochMs: layout.epochMs,
    unitMs: layout.unitMs,
    endTick: endTickOf(layout),
    perTick: weight(layout.counterBits),
    noisy: false,
    key: (tick, counter) =>
      `${tick} * ${weight(layout.timeShift)} + ${BigInt(node) * weight(layout.nodeShift)} + ${counter} * ${weight(layout.counterShift)}`,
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
