import { define, invalidKey } from '../define.js'
import type { Definition } from '../definition.js'
import { checkOptions } from '../options.js'
import { randomWord } from '../random.js'
import type { TimeStrategy } from '../strategy.js'
import { write20, writeTime } from '../text/base32-writer.js'
import { BASE32_LOWER, codesOf, readDigits, textOf, toBase32 } from '../text/digits.js'
import { headOf } from '../text/prefix.js'
import { type ClockOptions, clockOption, END_MS, readClock } from '../time/clock.js'
import { rangeBy } from '../time/span.js'
import { ranAhead } from '../time/ticker.js'
import { v7Ticker } from '../time/unix-ticker.js'
import { hyphenate } from './text.js'

export interface TypeIdParts {
  readonly prefix: string
  readonly uuid: string
  /** Meaningful if the UUID is of version 7, as in every TypeID that Keywright makes. */
  readonly time: Date
}

const DIGITS: Uint8Array = /* @__PURE__ */ new Uint8Array(/* @__PURE__ */ codesOf(BASE32_LOWER))

function generator(head: string, clock: () => number): () => string {
  const codes = codesOf(head + '0'.repeat(26))
  const at = head.length
  const ticker = v7Ticker()
  return () => {
    const last = ticker.tick
    if (!ticker.advance(readClock(clock, 0, END_MS))) ranAhead()
    if (ticker.tick !== last) writeTime(codes, at, ticker.tick, DIGITS)
    const { counter } = ticker
    const word = randomWord()
    // The bits of a UUIDv7: version, 12 of the counter, variant, its other 14, and 48 random ones.
    write20(codes, at + 10, 0x70008 | ((counter >>> 14) << 4) | ((counter >>> 12) & 3), DIGITS)
    write20(codes, at + 14, (counter << 8) | (word >>> 24), DIGITS)
    write20(codes, at + 18, word, DIGITS)
    write20(codes, at + 22, randomWord(), DIGITS)
    return textOf(codes)
  }
}

/** TypeIDs: a prefix and a UUIDv7 in base 32. `parse` is strict about case and spaces, as the specification demands. */
export function typeid(prefix: string, options: ClockOptions = {}): TimeStrategy<string, TypeIdParts> {
  const head = headOf('typeid', prefix)
  checkOptions('typeid', options, ['clock'])
  const pattern = new RegExp(`^${head}[0-7][${BASE32_LOWER}]{25}$`)
  const parse = (input: unknown): string => {
    if (typeof input === 'string' && pattern.test(input)) return input
    throw invalidKey(`a TypeID: "${head}" and 26 lower-case base-32 characters`)
  }
  const definition: Definition = {
    valueType: 'string',
    column: { kind: 'text', length: head.length + 26 },
    source: { kind: 'local' },
    base32Head: head,
  }
  return define('typeid', definition, {
    next: generator(head, clockOption(options)),
    format: parse,
    parse,
    inspect(key: string): TypeIdParts {
      const value = readDigits(parse(key).slice(-26), BASE32_LOWER)
      const uuid = hyphenate(value.toString(16).padStart(32, '0'))
      return { prefix, uuid, time: new Date(Number(value >> 80n)) }
    },
    range: rangeBy(0, END_MS - 1, (ms) => head + toBase32(BigInt(ms) << 80n, 26, BASE32_LOWER)),
  })
}
