import { type DialectName, dialects, type OwnTable } from '@keywright/sql/internal'
import type { ConstraintNamer } from '../../names.js'
import { CannotEdit } from '../../orm.js'
import { sqlTypeOf } from '../../sql-type.js'
import { DIALECTS } from '../dialects.js'

export interface Datasource {
  /** The prefix of native types, as in `@db.Uuid`. */
  readonly name: string
  readonly dialect: DialectName
}

const TYPES: Readonly<Record<string, readonly [scalar: string, native: string]>> = {
  smallint: ['Int', 'SmallInt'],
  int: ['Int', 'Int'],
  bigint: ['BigInt', 'BigInt'],
  uuid: ['String', 'Uuid'],
  text: ['String', 'Text'],
  longtext: ['String', 'LongText'],
  varchar: ['String', 'VarChar'],
  char: ['String', 'Char'],
  binary: ['Bytes', 'Binary'],
  varbinary: ['Bytes', 'VarBinary'],
}

/** A SQL type as a scalar, and the native type where the scalar's default is another. */
export function prismaType(
  sqlType: string,
  { name: prefix, dialect }: Datasource,
): [scalar: string, native: string | undefined] {
  const { name, length, unsigned } = sqlTypeOf(sqlType.replace(/ collate .*/, ''))
  const [scalar, native] = TYPES[name] ?? []
  if (scalar === undefined) throw new CannotEdit(`its type is ${sqlType}`)
  if (DIALECTS[dialect].usualTypes.test(unsigned ? `${name} unsigned` : name)) return [scalar, undefined]
  return [scalar, `@${prefix}.${unsigned ? 'Unsigned' : ''}${native}${length ? `(${length})` : ''}`]
}

/** Prisma cuts a name to the database's limit, and keeps its ending. */
export function prismaNamer(dialect: DialectName): ConstraintNamer {
  const limit = DIALECTS[dialect].nameLimit
  return (kind, table, columns) => {
    const suffix = { primary: '_pkey', foreign: '_fkey', unique: '_key', index: '_idx' }[kind]
    return [table, ...(kind === 'primary' ? [] : columns)].join('_').slice(0, limit - suffix.length) + suffix
  }
}

/** A model that keeps Prisma from dropping one of Keywright's tables, and stays out of the client. */
export function ownModel(table: OwnTable, source: Datasource, schema: string | undefined): string {
  const width = Math.max(...table.columns.map(({ name }) => name.length))
  const fields = table.columns.map((column) => {
    const [scalar, native] = prismaType(dialects[source.dialect].ownColumnType(column), source)
    return `${column.name.padEnd(width)} ${(scalar + (column.nullable ? '?' : '')).padEnd(7)} ${native ?? ''}`.trimEnd()
  })
  const attributes = [
    `@@id([${table.primaryKey.join(', ')}])`,
    ...(table.indexes ?? []).map(
      ({ unique, columns, name }) =>
        `@@${unique ? 'unique' : 'index'}([${columns.join(', ')}], map: "${name}")`,
    ),
    ...(schema === undefined ? [] : [`@@schema(${JSON.stringify(schema)})`]),
    '@@ignore',
  ]
  return `model ${table.name} {\n  ${fields.join('\n  ')}\n\n  ${attributes.join('\n  ')}\n}\n`
}
