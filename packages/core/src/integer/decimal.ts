import type { ValueType } from '../definition.js'
import type { Strategy } from '../strategy.js'
import { converterTo, type IntegerKeyAs, readInteger } from './value.js'

/** The text of keys from 0 to `max` that are written in decimal. */
export function decimal<As extends ValueType>(
  as: As,
  max: bigint,
): Pick<Strategy<IntegerKeyAs<As>>, 'format' | 'parse'> {
  const convert = converterTo(as)
  return {
    format: (key) => `${readInteger(key, max)}`,
    parse: (input) => convert(readInteger(input, max)),
  }
}
