import type { TimeStrategy } from '../strategy.js'
import { END_MS, readClock } from '../time/clock.js'
import { rangeBy } from '../time/span.js'
import { ranAhead, type Ticker } from '../time/ticker.js'
import { blankUuid, finishUuid, hyphenate, parseUuid, writeHead } from './text.js'

/** What UUIDs that begin with Unix milliseconds share. `fixedBits` are set above the counter. */
export function unixTimeUuid(
  version: number,
  clock: () => number,
  ticker: Ticker,
  fixedBits: number,
): Pick<TimeStrategy<string>, 'next' | 'format' | 'parse' | 'range'> {
  const codes = blankUuid()
  return {
    next(): string {
      const last = ticker.tick
      if (!ticker.advance(readClock(clock, 0, END_MS))) ranAhead()
      if (ticker.tick !== last) writeHead(codes, ticker.tick)
      return finishUuid(codes, version, fixedBits | ticker.counter)
    },
    format: parseUuid,
    parse: parseUuid,
    range: rangeBy(0, END_MS - 1, (ms) =>
      hyphenate(`${ms.toString(16).padStart(12, '0')}${version}0008`.padEnd(32, '0')),
    ),
  }
}

export function unixTimeOf(digits: string): Date {
  return new Date(Number(`0x${digits.slice(0, 12)}`))
}
