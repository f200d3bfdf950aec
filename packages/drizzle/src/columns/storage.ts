import type { Definition } from '@keywright/core/internal'
import { type DialectName, dialects } from '@keywright/sql/internal'
import type { KeyDeclaration } from './declaration.js'
import { wrongColumn } from './options.js'

const WIDE_INTEGER = /^(bigint|int8|bigserial|serial8|numeric|decimal)\b/
const NARROW_INTEGER = /^((tiny|small|medium)?int(eger|2|4)?|(small)?serial[24]?)\b/

/** The SQL type of a key that names none. */
export function usualType({ column }: Definition, dialect: DialectName): string {
  if (dialect !== 'mysql' || column.kind !== 'text' || !column.caseSensitive)
    return dialects[dialect].columnType(column)
  // With a collation in the type, "drizzle-kit push" would see a change each time, and offer to empty the table.
  // Sixteen bytes would be taken for a UUID.
  return `varbinary(${column.length === 16 ? 17 : column.length})`
}

/** How a key sits in a column of this SQL type. Throws `INVALID_OPTION` if it plainly cannot. */
export function storageOf(
  { column, source }: Definition,
  sqlType: string,
  dialect: DialectName,
  where: string,
): KeyDeclaration['storage'] {
  const type = sqlType.trim().toLowerCase()
  const refuse = (need: string): never => {
    throw wrongColumn(where, `cannot keep its keys in a column of type "${sqlType}". Use ${need}.`)
  }
  if (type === '') refuse('a SQL type, or leave out "column"')
  const narrow = NARROW_INTEGER.test(type)
  const integer = narrow || WIDE_INTEGER.test(type)
  if (column.kind === 'int64' || column.kind === 'int32') {
    if (/^(uuid|real|float|double|blob|bytea|(var)?binary)/.test(type)) refuse('bigint')
    if (!integer) return 'text'
    // Every integer column of SQLite has 64 bits, and so has MySQL's serial.
    if (!narrow || dialect === 'sqlite' || (dialect === 'mysql' && type === 'serial')) return 'int64'
    return 'layout' in source ? refuse('bigint') : 'int32'
  }
  if (column.kind === 'uuid' && dialect === 'mysql' && /^(var)?binary\s*\(\s*16\s*\)$/.test(type)) {
    return 'uuid-bytes'
  }
  const length = column.kind === 'text' ? column.length : 36
  const room = Number(/\(\s*(\d+)\s*\)/.exec(type)?.[1] ?? Number.POSITIVE_INFINITY)
  // A derived key's length is only a bound, and SQLite enforces no length.
  const tooShort = room < length && source.kind !== 'derived' && dialect !== 'sqlite'
  const wrongKind = /^(binary|bytea|blob)\b/.test(type) || (type === 'uuid' && column.kind !== 'uuid')
  if (integer || tooShort || wrongKind) refuse(`varchar(${length}) or longer`)
  return type.startsWith('varbinary') ? 'bytes' : 'text'
}
