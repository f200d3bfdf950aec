import type { Definition } from '../definition.js'
import { converterTo, MAX_SAFE, MAX_UINT64, readInteger } from '../integer/value.js'
import type { KeyValue } from '../strategy.js'

export interface IntegerKeys {
  /** A string is decimal here, never a TSID's base 32. */
  toInteger(key: unknown): bigint
  /** Throws `INVALID_KEY` rather than round. */
  fromInteger(value: bigint): KeyValue
}

/** How a strategy's keys become integers and back, if they are integers. */
export function integerKeys({ column, valueType }: Definition): IntegerKeys | undefined {
  if (column.kind !== 'int32' && column.kind !== 'int64') return undefined
  const max = valueType === 'number' ? MAX_SAFE : MAX_UINT64
  const convert = converterTo(valueType)
  const toInteger = (key: unknown): bigint => {
    if (typeof key === 'bigint' && valueType !== 'number' && BigInt.asUintN(64, key) === key) return key
    return Number.isSafeInteger(key) && (key as number) >= 0 ? BigInt(key as number) : readInteger(key, max)
  }
  return { toInteger, fromInteger: (value) => convert(toInteger(value)) }
}
