import { define } from '../define.js'
import type { ValueType } from '../definition.js'
import type { NotInferred } from '../not-inferred.js'
import { checkOptions, choiceOption } from '../options.js'
import type { NodeKeyParts, TimeStrategy } from '../strategy.js'
import { decimal } from './decimal.js'
import { millisecondLayout, NODE_OPTIONS, type NodeOptions, timed } from './timed.js'
import { type IntegerKeyAs, MAX_SAFE, readInteger } from './value.js'

export interface Flake53Options<As extends ValueType = 'number'> extends NodeOptions<As> {
  /** How many of the low 12 bits hold the node: 0 to 10. Default: 5. */
  readonly nodeBits?: number | undefined
}

/** Time-ordered keys that are exact in a JavaScript number: 41 bits of milliseconds, then node and counter. */
export function flake53<As extends ValueType = 'number'>(
  options: Flake53Options<As> = {},
): TimeStrategy<IntegerKeyAs<NotInferred<As>>, NodeKeyParts> {
  checkOptions('flake53', options, [...NODE_OPTIONS, 'nodeBits'])
  const as = choiceOption('flake53', 'as', options.as ?? 'number', ['number', 'bigint', 'string']) as As
  const layout = millisecondLayout('flake53', options, 41, 12, options.nodeBits ?? 5, false)
  const [definition, methods] = timed('flake53', layout, options, as, (key) => readInteger(key, MAX_SAFE))
  return define('flake53', definition, { ...methods, ...decimal(as, MAX_SAFE) })
}
