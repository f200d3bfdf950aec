import { define } from '../define.js'
import { checkOptions, integerOption } from '../options.js'
import type { NodeKeyParts, TimeStrategy } from '../strategy.js'
import { type ClockOptions, clockOption } from '../time/clock.js'
import { unixTicker } from '../time/unix-ticker.js'
import { digitsOf, middleOf, UUID } from './text.js'
import { unixTimeOf, unixTimeUuid } from './unix-time.js'

const COUNTER_BITS = 14
const MAX_COUNTER = 0x3fff

/** UUIDs that tell where they were made: milliseconds, a node from 0 to 4095, a counter and 48 random bits. */
export function uuidv8(
  options: ClockOptions & { readonly node: number },
): TimeStrategy<string, NodeKeyParts> {
  checkOptions('uuidv8', options ?? {}, ['node', 'clock'])
  const node = integerOption('uuidv8', 'node', options?.node, 0, 4095)
  return define('uuidv8', UUID, {
    ...unixTimeUuid(8, clockOption(options), unixTicker(MAX_COUNTER), node << COUNTER_BITS),
    inspect(key: string): NodeKeyParts {
      const digits = digitsOf(key, 8)
      const middle = middleOf(digits)
      return { time: unixTimeOf(digits), node: middle >>> COUNTER_BITS, counter: middle & MAX_COUNTER }
    },
  })
}
