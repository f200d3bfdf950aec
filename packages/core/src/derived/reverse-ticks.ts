import { define, invalidKey } from '../define.js'
import { checkOptions, invalidOption } from '../options.js'
import { randomWord } from '../random.js'
import { isDate } from '../realms.js'
import type { KeyRange, TimeStrategy } from '../strategy.js'
import { type ClockOptions, clockOption, readClock } from '../time/clock.js'
import { rangeBy } from '../time/span.js'

export interface ReverseTicks extends TimeStrategy<string> {
  /** A new key for the given time, in the years 1 to 9999. Of two for one time, the later call's sorts first. */
  at(time: Date): string
}

/** The years 1 and 10000, between which .NET counts ticks of 100 ns. */
const START_MS = -62_135_596_800_000
const END_MS = 253_402_300_800_000

let made = 0

function digits(ms: number, offset: bigint): string {
  return `${BigInt(END_MS - ms) * 10_000n + offset}`.padStart(19, '0')
}

function hex(word: number): string {
  return (word >>> 0).toString(16).padStart(8, '0')
}

function keyAt(ms: number): string {
  return `${digits(ms, -1n)}-${hex(~made++)}${hex(randomWord())}${hex(randomWord())}`
}

/** The bare 19 digits pass too, as keys written by .NET have no tie-breaker. */
function parse(input: unknown): string {
  const text = typeof input === 'string' ? input.trim().toLowerCase() : ''
  if (/^\d{19}(-[\da-f]{24})?$/.test(text) && text < digits(START_MS, 0n)) return text
  throw invalidKey('reverse ticks: 19 digits, a hyphen and 24 hexadecimal digits')
}

/** Keys that sort newest first: `DateTime.MaxValue.Ticks - time.Ticks`, a falling count and 64 random bits. */
export function reverseTicks(options: ClockOptions = {}): ReverseTicks {
  checkOptions('reverseTicks', options, ['clock'])
  const clock = clockOption(options)
  const bounds = rangeBy(START_MS, END_MS, (ms) => digits(ms, 0n))
  let lastMs = START_MS
  return define(
    'reverseTicks',
    { valueType: 'string', column: { kind: 'text', length: 44 }, source: { kind: 'local' } },
    {
      next(): string {
        lastMs = Math.max(lastMs, readClock(clock, START_MS, END_MS))
        return keyAt(lastMs)
      },
      at(time: Date): string {
        if (isDate(time) && +time >= START_MS && +time < END_MS) return keyAt(+time)
        throw invalidOption('at() needs a valid Date in the years 1 to 9999.')
      },
      format: parse,
      parse,
      inspect: (key: string) => ({
        time: new Date(END_MS - 1 - Number(BigInt(parse(key).slice(0, 19)) / 10_000n)),
      }),
      range(from: Date, to: Date): KeyRange<string> {
        const { start, end } = bounds(from, to)
        return { start: end, end: start }
      },
    },
  )
}
