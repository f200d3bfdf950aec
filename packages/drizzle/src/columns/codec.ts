import { Buffer } from 'node:buffer'
import { type KeyValue, KeywrightError } from '@keywright/core'
import type { Definition } from '@keywright/core/internal'
import { assertInt64, convertKey, type DialectName, uuidBytes, uuidText } from '@keywright/sql/internal'
import type { KeyDeclaration } from './declaration.js'

/** Carries keys between the application and a driver. Neither direction rounds, and reads validate no format. */
export interface Codec {
  toDriver(key: unknown): unknown
  fromDriver(value: unknown): KeyValue
}

const EXACT_INTEGERS: Readonly<Record<DialectName, string>> = {
  postgres: 'Remove the type parser that turns bigint (OID 20) into a number',
  mysql: 'Give mysql2 the option supportBigNumbers: true',
  sqlite: "Have the driver return 64-bit integers exactly, as libsql does with intMode: 'bigint'",
}

export function codecOf(
  { column, valueType }: Definition,
  storage: KeyDeclaration['storage'],
  dialect: DialectName,
  where: string,
): Codec {
  if (storage === 'uuid-bytes') return binaryUuid(where)
  if (column.kind === 'uuid' || column.kind === 'text') {
    return {
      toDriver: (key) => key,
      fromDriver: (value) => (value instanceof Uint8Array ? Buffer.from(value).toString() : String(value)),
    }
  }
  return {
    toDriver: (key) => {
      const integer = integerOf(key, where)
      if (dialect === 'sqlite' && storage !== 'text') assertInt64(integer, where)
      // MySQL compares a string with an integer column as two floating-point numbers.
      return dialect === 'mysql' && storage !== 'text' ? integer : String(integer)
    },
    fromDriver: (value) => {
      if (typeof value === 'number' && !Number.isSafeInteger(value)) {
        throw new KeywrightError(
          'UNSAFE_NUMBER',
          `${where} arrived as a rounded number. Call keywright(db) before preparing or running queries. If you do: ${EXACT_INTEGERS[dialect]}.`,
        )
      }
      return convertKey(value as KeyValue, valueType)
    },
  }
}

function integerOf(key: unknown, where: string): bigint {
  if (typeof key === 'bigint') return key
  if (typeof key === 'string' && /^\s*-?\d+\s*$/.test(key)) return BigInt(key)
  if (Number.isSafeInteger(key)) return BigInt(key as number)
  if (Number.isInteger(key)) {
    throw new KeywrightError(
      'UNSAFE_NUMBER',
      `${where} was given a number too large to be exact. Pass a bigint or a string.`,
    )
  }
  throw new KeywrightError(
    'INVALID_KEY',
    `${where} holds integers. Turn other text into a key with its strategy's parse().`,
  )
}

function binaryUuid(where: string): Codec {
  const refuse = (): never => {
    throw new KeywrightError('INVALID_KEY', `${where} holds UUIDs as 16 bytes, and this value is not a UUID.`)
  }
  return { toDriver: (key) => uuidBytes(key) ?? refuse(), fromDriver: (value) => uuidText(value) ?? refuse() }
}
