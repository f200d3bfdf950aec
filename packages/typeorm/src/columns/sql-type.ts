import { KeywrightError } from '@keywright/core'
import { type Definition, definitionOf } from '@keywright/core/internal'
import { type Dialect, isCaseSensitive, needsByteOrder } from '@keywright/sql/internal'
import type { ColumnType, Driver } from 'typeorm'
import type { KeyColumnRole } from './declaration.js'

/** A SQL type in the parts that TypeORM compares with the database. */
export interface TypeOrmColumnType {
  readonly type: ColumnType
  readonly length: string
  readonly unsigned?: boolean | undefined
  readonly charset?: string | undefined
  readonly collation?: string | undefined
}

const SQL_TYPE =
  /^([a-z][\w ]*?)\s*(?:\(\s*(\d+)\s*\))?(\s+unsigned)?(?:\s+character set\s+(\w+))?(?:\s+collate\s+"?([\w.-]+)"?)?$/i
const INTEGER = /^(tiny|small|medium|big)?int(eger|[248])?$/
const UUID_LENGTH = 36

export function isBinary({ type }: TypeOrmColumnType): boolean {
  return type === 'binary' || type === 'varbinary'
}

/** The type of a key's column on this database. Throws `INVALID_OPTION` if it cannot hold the keys. */
export function sqlTypeOf(
  declaration: KeyColumnRole,
  label: string,
  dialect: Dialect,
  driver: Driver,
): TypeOrmColumnType {
  const definition = definitionOf(declaration.strategy, label)
  const { column, type, length } = declaration.options
  const usual = usualType(declaration, definition, dialect)
  const given = column === undefined ? type && { type, length: '' } : parse(column)
  const chosen = column === undefined ? (given ?? usual) : given
  if (!chosen) throw refusal(label, `"${column}" is not a SQL type such as "varchar(64)"`)
  // So that one entity runs on MySQL in production and on another database in tests.
  if (isBinary(chosen) && definition.column.kind === 'uuid' && dialect.name !== 'mysql') return usual
  const sqlType = length === undefined ? chosen : { ...chosen, length: String(length) }
  const problem = problemOf(sqlType, definition, dialect, driver)
  if (problem) throw refusal(label, problem)
  // MySQL's usual collations ignore letter case.
  const needsCollation =
    dialect.name === 'mysql' && isCaseSensitive(declaration.strategy) && !sqlType.collation
  return needsCollation ? { ...sqlType, collation: `${sqlType.charset ?? 'utf8mb4'}_bin` } : sqlType
}

function usualType(
  { role, strategy }: KeyColumnRole,
  { column, source }: Definition,
  dialect: Dialect,
): TypeOrmColumnType {
  const counted = dialect.name === 'sqlite' && role === 'key' && source.kind === 'database'
  // SQLite counts only in a column that is spelled `integer`.
  const type = parse(counted ? 'integer' : dialect.columnType(column)) as TypeOrmColumnType
  return needsByteOrder(strategy, dialect.name) ? { ...type, collation: 'C' } : type
}

function parse(text: string): TypeOrmColumnType | undefined {
  const [, type, length = '', unsigned, charset, collation] = SQL_TYPE.exec(String(text).trim()) ?? []
  if (!type) return undefined
  return { type: type.toLowerCase() as ColumnType, length, unsigned: !!unsigned, charset, collation }
}

function problemOf(
  sqlType: TypeOrmColumnType,
  { column, source }: Definition,
  dialect: Dialect,
  driver: Driver,
): string | undefined {
  const type = driver.normalizeType({ type: sqlType.type }) as ColumnType & string
  const length = Number(sqlType.length || Number.POSITIVE_INFINITY)
  if (!driver.supportedDataTypes.includes(type)) return `this database has no type "${type}"`
  if (sqlType.length && !driver.withLengthColumnTypes.includes(type)) return `"${type}" takes no length`
  if (isBinary(sqlType)) {
    return column.kind === 'uuid' && length === 16 ? undefined : 'only a UUID is stored as binary(16)'
  }
  if (column.kind === 'uuid' || column.kind === 'text') {
    const fits = !INTEGER.test(type) && (column.kind === 'text' || length >= UUID_LENGTH)
    return fits ? undefined : `its keys do not fit in "${type}${sqlType.length && `(${length})`}"`
  }
  const timed = source.kind === 'fixed-node' || source.kind === 'leased-node'
  const narrow = dialect.name !== 'sqlite' && INTEGER.test(type) && type !== 'bigint' && type !== 'int8'
  return timed && narrow ? `its keys need 64 bits, more than "${type}" has` : undefined
}

function refusal(label: string, problem: string): KeywrightError {
  return new KeywrightError(
    'INVALID_OPTION',
    `${label} cannot have this column type: ${problem}. Correct the type, or leave it out to get the usual one.`,
  )
}
