import { define } from '../define.js'
import { checkOptions } from '../options.js'
import { randomWord } from '../random.js'
import type { TimeStrategy } from '../strategy.js'
import { type ClockOptions, clockOption, readClock } from '../time/clock.js'
import { rangeBy } from '../time/span.js'
import { ranAhead } from '../time/ticker.js'
import { unixTicker } from '../time/unix-ticker.js'
import { blankUuid, digitsOf, finishUuid, hyphenate, parseUuid, UUID, writeHead } from './text.js'

/** 1582-10-15, from which the timestamp counts steps of 100 ns. */
const GREGORIAN_MS = -12_219_292_800_000
/** The first millisecond that 60 bits of such steps cannot hold whole. */
const END_MS = 103_072_857_660_684
/** Marks the node field as random, and no network card's address. */
const MULTICAST = 0x100

function timestamp(ms: number, steps: number): bigint {
  return BigInt(ms - GREGORIAN_MS) * 10_000n + BigInt(steps)
}

/** UUIDs with version 1's timestamp in sorting order. Each instance's keys rise strictly. */
export function uuidv6(options: ClockOptions = {}): TimeStrategy<string> {
  checkOptions('uuidv6', options, ['clock'])
  const clock = clockOption(options)
  const ticker = unixTicker(9999, END_MS)
  const codes = blankUuid()
  return define('uuidv6', UUID, {
    next(): string {
      if (!ticker.advance(readClock(clock, 0, END_MS))) ranAhead()
      const time = timestamp(ticker.tick, ticker.counter)
      writeHead(codes, Number(time >> 12n))
      return finishUuid(codes, 6, (Number(time & 0xfffn) << 14) | (randomWord() & 0x3fff), MULTICAST)
    },
    format: parseUuid,
    parse: parseUuid,
    inspect(key: string): { time: Date } {
      const digits = digitsOf(key, 6)
      const time = BigInt(`0x${digits.slice(0, 12)}${digits.slice(13, 16)}`)
      return { time: new Date(Number(time / 10_000n) + GREGORIAN_MS) }
    },
    range: rangeBy(GREGORIAN_MS, END_MS, (ms) => {
      const time = timestamp(ms, 0).toString(16).padStart(15, '0')
      return hyphenate(`${time.slice(0, 12)}6${time.slice(12)}8`.padEnd(32, '0'))
    }),
  })
}
