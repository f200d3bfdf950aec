import type { Definition } from '@keywright/core/internal'
import type { KeyDeclaration } from '../columns/declaration.js'
import type { ColumnKit } from '../columns/kits.js'
import type { BuiltColumn } from './build.js'

/** What a key is to a validator. Drizzle 1 reads it from `dataType`, and 0.45 from `columnType` too. */
type Data = readonly [dataType: string, columnType: string]

/** Drizzle 1 adds a word to a data type, as in "number int32". */
function hasDetailedTypes(kit: ColumnKit): boolean {
  return (kit.integer('') as unknown as { config: { dataType: string } }).config.dataType.includes(' ')
}

/**
 * A key's column is a custom one, of which drizzle-zod and its siblings accept any value. This describes it
 * as the stock column for such values, which changes nothing in its SQL. `chosenType` is the option `column`.
 */
export function describeData(
  kit: ColumnKit,
  column: BuiltColumn,
  definition: Definition,
  storage: KeyDeclaration['storage'],
  chosenType: string | undefined,
): void {
  const [dataType, columnType] = dataOf(definition, storage, chosenType)
  const length = /char\w*(?: varying)?\s*\(\s*(\d+)\s*\)/i.exec(column.getSQLType())?.[1]
  if (length !== undefined) Object.assign(column, { length: Number(length) })
  Object.assign(
    column,
    hasDetailedTypes(kit) ? { dataType } : { dataType: dataType.split(' ')[0], columnType },
  )
}

function dataOf(
  { column, valueType }: Definition,
  storage: KeyDeclaration['storage'],
  chosenType: string | undefined,
): Data {
  if (column.kind === 'text') return ['string', 'PgVarchar']
  if (column.kind === 'uuid') {
    // A text column that the user chose may hold older ids of another format.
    const onlyUuids = chosenType === undefined || storage === 'uuid-bytes' || /^\s*uuid\s*$/i.test(chosenType)
    return onlyUuids ? ['string uuid', 'PgUUID'] : ['string', 'PgVarchar']
  }
  if (valueType === 'bigint') return ['bigint int64', 'PgBigInt64']
  if (valueType === 'string') return ['string int64', 'PgVarchar']
  return storage === 'int32' ? ['number int32', 'PgInteger'] : ['number int53', 'PgBigInt53']
}
