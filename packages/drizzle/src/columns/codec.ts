import { Buffer } from 'node:buffer'
import { type KeyValue, KeywrightError } from '@keywright/core'
import { isBytes } from '@keywright/core/internal'
import {
  canonicalKey,
  convertKey,
  type DialectName,
  holdsIntegers,
  type KeyColumn,
  uuidBytes,
  uuidText,
} from '@keywright/sql/internal'
import { sharedState } from '../shared-state.js'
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
  { keyColumn, storage }: KeyDeclaration,
  sqlType: string,
  dialect: DialectName,
  where: string,
): Codec {
  if (storage === 'uuid-bytes') return binaryUuid(where)
  if (!holdsIntegers(keyColumn)) return textCodec(keyColumn, /^\s*uuid\s*$/i.test(sqlType))
  const asBigint: KeyColumn = { ...keyColumn, valueType: 'bigint' }
  return {
    toDriver: (key) => {
      if (key === null) return null
      const integer = canonicalKey(asBigint, key)
      if (typeof integer !== 'bigint') {
        throw new KeywrightError(
          'INVALID_KEY',
          `${where} holds integers. Pass a whole number, or a key's own text.`,
        )
      }
      if (dialect !== 'mysql' || storage === 'text') return String(integer)
      // MySQL compares a string with an integer column as two floating-point numbers.
      return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer
    },
    fromDriver: (value) => {
      if (typeof value === 'number' && !Number.isSafeInteger(value)) {
        throw new KeywrightError(
          'UNSAFE_NUMBER',
          `${where} arrived as a rounded number. Call keywright(db) before preparing or running queries. If you do: ${EXACT_INTEGERS[dialect]}.`,
        )
      }
      return convertKey(value as KeyValue, keyColumn.valueType)
    },
  }
}

/** Unless the column's type has `oneSpelling`, another spelling may be the stored one, which a handle looks up. */
function textCodec(keyColumn: KeyColumn, oneSpelling: boolean): Codec {
  const state = sharedState()
  return {
    toDriver: (key) => {
      const canonical = canonicalKey(keyColumn, key)
      if (oneSpelling || canonical === key || typeof key !== 'string') return canonical
      state.sawOtherSpelling = true
      return key
    },
    fromDriver: (value) => bytesIn(value)?.toString() ?? String(value),
  }
}

function binaryUuid(where: string): Codec {
  const refuse = (): never => {
    throw new KeywrightError('INVALID_KEY', `${where} holds UUIDs as 16 bytes, and this value is not a UUID.`)
  }
  return {
    toDriver: (key) => (key === null ? null : (uuidBytes(key) ?? refuse())),
    fromDriver: (value) => uuidText(bytesIn(value) ?? value) ?? refuse(),
  }
}

/** The bytes of a driver's value, also after a cache has kept it as JSON. */
function bytesIn(value: unknown): Buffer | undefined {
  if (isBytes(value)) return Buffer.from(value)
  if (typeof value !== 'object' || value === null) return undefined
  const { type, data } = value as { type?: unknown; data?: number[] }
  return type === 'Buffer' && data ? Buffer.from(data) : undefined
}
