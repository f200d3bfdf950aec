import { type KeyValue, KeywrightError } from '@keywright/core'
import type { ValueType } from '@keywright/core/internal'

/** A key in another JavaScript type; integers as strings are decimal. Throws `UNSAFE_NUMBER` rather than round. */
export function convertKey(key: KeyValue, type: ValueType): KeyValue {
  if (typeof key === 'number') assertExact(key)
  if (typeof key === type) return key
  if (type === 'string') return String(key)
  return type === 'bigint' ? BigInt(key) : assertExact(Number(key))
}

function assertExact(key: number): number {
  if (Number.isSafeInteger(key)) return key
  throw new KeywrightError(
    'UNSAFE_NUMBER',
    `A key near ${key} is not an exact integer as a JavaScript number. Hold it as a bigint or a string.`,
  )
}

/** Throws `INVALID_KEY` beyond a signed 64-bit integer, which SQLite would round and store. */
export function assertInt64(key: bigint, where: string, entity?: string): void {
  if (BigInt.asIntN(64, key) === key) return
  throw new KeywrightError(
    'INVALID_KEY',
    `${where} was given a value beyond a signed 64-bit integer, which no key can have.`,
    entity === undefined ? {} : { entity },
  )
}
