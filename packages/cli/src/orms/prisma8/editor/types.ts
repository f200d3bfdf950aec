import type { ValueType } from '@keywright/core/internal'
import { dialects, type OwnTable } from '@keywright/sql/internal'
import { CannotEdit, type EditStrategy } from '../../orm.js'
import { sqlTypeOf } from '../../sql-type.js'
import { DATABASE } from '../dialects.js'
import { EXTENSION_ID } from '../schema/contract.js'
import type { OwnModel, SpelledType } from './source.js'

export const BIG_INT_STRING: SpelledType = { name: `${EXTENSION_ID}.BigIntString` }

const WIDE_INTEGERS: Readonly<Record<ValueType, SpelledType>> = {
  bigint: { name: 'BigInt' },
  number: { name: 'BigInt', options: { as: 'number' } },
  string: BIG_INT_STRING,
}

const PLAIN_TYPES: Readonly<Record<string, SpelledType>> = {
  smallint: { name: 'Int', options: { storage: 'int2' } },
  int: { name: 'Int' },
  uuid: { name: 'Uuid' },
  text: { name: 'String' },
}

/** `valueType` is what the application gets from a 64-bit integer. */
export function fieldType(sqlType: string, valueType: ValueType = 'bigint'): SpelledType {
  const { name, length } = sqlTypeOf(sqlType.replace(/ collate .*/, ''))
  if (name === 'bigint') return WIDE_INTEGERS[valueType]
  if (name === 'varchar' || name === 'char')
    return { name: 'String', options: { storage: name, ...(length && { length: Number(length) }) } }
  const type = PLAIN_TYPES[name]
  if (!type) throw new CannotEdit(`its type is ${sqlType}`)
  return type
}

/** Prisma has generators of its own by these names. */
const RENAMED: Readonly<Record<string, string>> = { ulid: 'kwUlid', nanoid: 'kwNanoid' }

export function generatorCall({ name, code }: Pick<EditStrategy, 'name' | 'code'>): string {
  return (RENAMED[name] ?? name) + code.slice(name.length)
}

export function ownModel({ name, columns, primaryKey, indexes = [] }: OwnTable): OwnModel {
  const dialect = dialects[DATABASE.dialect]
  return {
    name,
    primaryKey,
    fields: columns.map((column) => ({
      name: column.name,
      type: fieldType(dialect.ownColumnType(column)),
      optional: column.nullable === true,
    })),
    indexes: indexes.map(({ name, columns, unique }) => ({
      name,
      unique,
      fields: columns,
      constraint: false,
    })),
  }
}
