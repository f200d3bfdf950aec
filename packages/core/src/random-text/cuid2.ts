import { init } from '@paralleldrive/cuid2'
import { define, invalidKey } from '../define.js'
import type { Definition } from '../definition.js'
import { checkOptions, integerOption } from '../options.js'
import { randomWord } from '../random.js'
import type { Strategy } from '../strategy.js'

export interface Cuid2Options {
  /** The characters in a key: 2 to 32. Default: 24. */
  readonly length?: number | undefined
}

/** Takes the place of `Math.random`, which is the library's default. */
function randomFraction(): number {
  return (randomWord() >>> 0) / 2 ** 32
}

/** CUID2s, made by `@paralleldrive/cuid2`. They have no order. `parse` is strict about case and spaces. */
export function cuid2(options: Cuid2Options = {}): Strategy<string> {
  checkOptions('cuid2', options, ['length'])
  const length = integerOption('cuid2', 'length', options.length ?? 24, 2, 32)
  const letters = 'abcdefghijklmnopqrstuvwxyz'
  const definition: Definition = {
    valueType: 'string',
    column: { kind: 'text', length },
    source: { kind: 'local' },
    alphabets: { first: letters, rest: `0123456789${letters}` },
  }
  const parse = (input: unknown): string => {
    if (typeof input === 'string' && input.length === length && /^[a-z][a-z\d]+$/.test(input)) return input
    throw invalidKey(`a CUID2: ${length} lower-case letters and digits, the first a letter`)
  }
  let create: (() => string) | undefined
  const next = (): string => {
    // Not earlier, as it draws random bits, which some runtimes forbid while modules load.
    create ??= init({ length, random: randomFraction })
    return create()
  }
  return define('cuid2', definition, { next, format: parse, parse })
}
