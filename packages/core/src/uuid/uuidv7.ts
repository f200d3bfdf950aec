import { define } from '../define.js'
import { checkOptions } from '../options.js'
import type { TimeStrategy } from '../strategy.js'
import { type ClockOptions, clockOption } from '../time/clock.js'
import { v7Ticker } from '../time/unix-ticker.js'
import { digitsOf, UUID } from './text.js'
import { unixTimeOf, unixTimeUuid } from './unix-time.js'

/** Time-ordered UUIDs. Each instance's keys rise strictly, and each key has 48 random bits of its own. */
export function uuidv7(options: ClockOptions = {}): TimeStrategy<string> {
  checkOptions('uuidv7', options, ['clock'])
  return define('uuidv7', UUID, {
    ...unixTimeUuid(7, clockOption(options), v7Ticker(), 0),
    inspect: (key: string) => ({ time: unixTimeOf(digitsOf(key, 7)) }),
  })
}
