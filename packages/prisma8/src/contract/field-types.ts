/** Which of Prisma's types can hold which keys. The field's type says what the application reads, so it must agree with `as`. */
import type { Strategy } from '@keywright/core'
import { definitionOf, type ValueType } from '@keywright/core/internal'
import { INT8_STRING } from './int8-string.js'

export interface FieldType {
  readonly column: 'uuid' | 'text' | 'int64' | 'int32'
  readonly valueType: ValueType
}

const UUID_LENGTH = 36
const TEXT: FieldType = { column: 'text', valueType: 'string' }
const INT: FieldType = { column: 'int32', valueType: 'number' }

/** By codec. */
export const FIELD_TYPES: ReadonlyMap<string, FieldType> = new Map<string, FieldType>([
  ['pg/uuid@1', { column: 'uuid', valueType: 'string' }],
  ['pg/text@1', TEXT],
  ['pg/varchar@1', TEXT],
  ['pg/char@1', TEXT],
  ['sql/text@1', TEXT],
  ['sql/varchar@1', TEXT],
  ['sql/char@1', TEXT],
  ['pg/int4@1', INT],
  ['pg/int@1', INT],
  ['pg/int8@1', { column: 'int64', valueType: 'bigint' }],
  ['pg/int8number@1', { column: 'int64', valueType: 'number' }],
  [INT8_STRING, { column: 'int64', valueType: 'string' }],
])

export const VERSION_CODECS: readonly string[] = ['pg/int4@1', 'pg/int@1']

const WIDE_TYPES: Readonly<Record<ValueType, string>> = {
  bigint: 'BigInt',
  number: 'BigInt(as: number)',
  string: 'keywright.BigIntString',
}

/** Why a field cannot hold a strategy's keys, with the remedy. `length` is the column's, if it has one. */
export function misfitOf(strategy: Strategy, type: FieldType, length?: number): string | undefined {
  const { column, valueType, source } = definitionOf(strategy)
  const keys = `${strategy.name}() keys`
  if (column.kind === 'uuid' || column.kind === 'text') {
    const remedy = `Make the field ${column.kind === 'uuid' ? 'Uuid or String' : 'String'}.`
    if (type.column !== 'text' && type.column !== column.kind)
      return `${keys} do not fit this type. ${remedy}`
    const needed = column.kind === 'uuid' ? UUID_LENGTH : column.length
    // Derived keys have a generous bound, and the database refuses one that is too long.
    const isShort = length !== undefined && length < needed && source.kind !== 'derived'
    return isShort
      ? `${keys} take ${needed} characters, and the field holds ${length}. Make it longer.`
      : undefined
  }
  const isInteger = type.column === 'int32' || type.column === 'int64'
  // The database's own sequence stays within whichever integer column it has.
  if (isInteger && source.kind === 'database') return undefined
  const isWideEnough = type.column === 'int64' || type.column === column.kind
  if (isWideEnough && type.valueType === valueType) return undefined
  const wanted = column.kind === 'int32' ? 'Int' : WIDE_TYPES[valueType]
  const canBeNumber = type.column === 'int32' && ['hilo', 'partitioned', 'pooled'].includes(source.kind)
  const alternative = canBeNumber ? ', or give the strategy { as: "number" }' : ''
  return `these ${keys} are ${valueType}s that do not fit this type. Make the field ${wanted}${alternative}.`
}
