import { define } from '../define.js'
import type { NotInferred } from '../not-inferred.js'
import { checkOptions, choiceOption } from '../options.js'
import { decimal } from './decimal.js'
import { resolveLayout, type SnowflakeLayout, type SnowflakeLayoutName } from './snowflake-layout.js'
import { NODE_OPTIONS, type NodeOptions, timed } from './timed.js'
import type { WideStrategy } from './tsid.js'
import { type IntegerKeyAs, readInteger } from './value.js'

export interface SnowflakeOptions<As extends 'bigint' | 'string' = 'bigint'> extends NodeOptions<As> {
  /** Default: `'twitter'`. Where a layout splits the node in two fields, `node` is both together. */
  readonly layout?: SnowflakeLayoutName | SnowflakeLayout | undefined
}

/** Snowflakes. Keys of one node rise strictly; a burst borrows later ticks, up to a minute. */
export function snowflake<As extends 'bigint' | 'string' = 'bigint'>(
  options: SnowflakeOptions<As> = {},
): WideStrategy<IntegerKeyAs<NotInferred<As>>> {
  checkOptions('snowflake', options, [...NODE_OPTIONS, 'layout'])
  const as = choiceOption('snowflake', 'as', options.as ?? 'bigint', ['bigint', 'string']) as As
  const layout = resolveLayout(options.layout ?? 'twitter', options.epoch)
  // Keys that a table had before it adopted a narrow layout must still parse.
  const max = 2n ** BigInt(Math.max(63, layout.timeShift + layout.timeBits)) - 1n
  const [definition, methods] = timed('snowflake', layout, options, as, (key) => readInteger(key, max))
  return define('snowflake', definition, { ...methods, ...decimal(as, max) })
}
