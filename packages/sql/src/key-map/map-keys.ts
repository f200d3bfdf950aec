import type { KeyValue, Strategy } from '@keywright/core'
import { DEFINITION, definitionOf } from '@keywright/core/internal'
import type { Host } from '../host.js'
import { convertKey } from '../keys/convert.js'
import type { Keys } from '../keys/keys.js'
import type { MapKeys } from './key-map.js'

/** The keys of a map that was opened with `source`, which is a strategy or an entity. */
export function mapKeysOf<Tx>(host: Host<Tx>, keys: Keys<Tx>, name: string, source: unknown): MapKeys<Tx> {
  if (typeof source === 'object' && source !== null && DEFINITION in source) {
    const strategy = source as unknown as Strategy
    return {
      // Not before a key is needed: a map that is only read may name any strategy.
      draw: (count, session) => keys.ofStrategy(strategy, `The key map "${name}"`)(count, session),
      valueType: definitionOf(strategy).valueType,
      parse: (key) => strategy.parse(key),
    }
  }
  const { field, draw } = keys.ofEntity(host.entity(source))
  const { strategy, valueType } = field
  const integer = definitionOf(strategy).column.kind.startsWith('int')
  // An ORM's decimal string is no canonical text: a 13-digit one would be read as a TSID's base 32.
  const parse = (key: unknown): KeyValue =>
    strategy.parse(
      integer && typeof key === 'string' && /^-?\d+$/.test(key) ? convertKey(key, 'bigint') : key,
    )
  return { draw, valueType, parse }
}
