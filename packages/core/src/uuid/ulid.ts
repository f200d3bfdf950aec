import { define, invalidKey } from '../define.js'
import type { Definition } from '../definition.js'
import { checkOptions } from '../options.js'
import { randomWord, resetCount } from '../random.js'
import type { TimeStrategy } from '../strategy.js'
import { write20, writeTime } from '../text/base32-writer.js'
import { BASE32, codesOf, readDigits, textOf, tidyBase32, toBase32 } from '../text/digits.js'
import { type ClockOptions, clockOption, END_MS, readClock } from '../time/clock.js'
import { rangeBy } from '../time/span.js'
import { ranAhead } from '../time/ticker.js'

const ULID: Definition = {
  valueType: 'string',
  column: { kind: 'text', length: 26 },
  source: { kind: 'local' },
  base32Head: '',
}
const DIGITS: Uint8Array = /* @__PURE__ */ new Uint8Array(/* @__PURE__ */ codesOf(BASE32))
const FULL = 0xfffff

function parse(input: unknown): string {
  const text = tidyBase32(input)
  if (/^[0-7][\dA-TV-Z]{25}$/.test(text)) return text
  throw invalidKey('a ULID: 26 base-32 characters, the first from 0 to 7')
}

function generator(clock: () => number): () => string {
  const codes = codesOf('0'.repeat(26))
  // The 80 random bits, in four groups of 20.
  const groups = new Int32Array(4)
  const last = { ms: -1, resets: 0 }

  function set(index: number, value: number): void {
    groups[index] = value
    write20(codes, 10 + 4 * index, value, DIGITS)
  }

  function increment(): boolean {
    let index = 3
    while (index >= 0 && groups[index] === FULL) index--
    if (index < 0) return false
    set(index, (groups[index] as number) + 1)
    while (++index < 4) set(index, 0)
    return true
  }

  function enter(ms: number): void {
    if (ms >= END_MS) ranAhead()
    for (let index = 0; index < 4; index++) set(index, randomWord() & FULL)
    writeTime(codes, 0, ms, DIGITS)
    last.ms = ms
    last.resets = resetCount()
  }

  return () => {
    const ms = readClock(clock, 0, END_MS)
    if (ms > last.ms) enter(ms)
    else if (last.resets !== resetCount() || !increment()) enter(last.ms + 1)
    return textOf(codes)
  }
}

/** ULIDs. Each instance's keys rise strictly: within a millisecond, by one, as the specification has it. */
export function ulid(options: ClockOptions = {}): TimeStrategy<string> {
  checkOptions('ulid', options, ['clock'])
  return define('ulid', ULID, {
    next: generator(clockOption(options)),
    format: parse,
    parse,
    inspect: (key: string) => ({ time: new Date(Number(readDigits(parse(key).slice(0, 10), BASE32))) }),
    range: rangeBy(0, END_MS - 1, (ms) => toBase32(BigInt(ms) << 80n, 26, BASE32)),
  })
}
