import type { DialectName } from '@keywright/sql/internal'
import { CannotEdit } from '../orm.js'
import { sqlTypeOf } from '../sql-type.js'

/** The word for a database in Drizzle's modules and functions. */
export const FAMILY: Readonly<Record<DialectName, string>> = {
  postgres: 'pg',
  mysql: 'mysql',
  sqlite: 'sqlite',
}

export const coreModule = (dialect: DialectName): string => `drizzle-orm/${FAMILY[dialect]}-core`

/** Drizzle's own builder for a SQL type, and its options. */
export function builderOf(
  type: string,
  dialect: DialectName,
  serial = false,
  mode: 'number' | 'bigint' = 'number',
): [builder: string, options: string] {
  const { name, length, unsigned } = sqlTypeOf(type.replace(/ collate .*/, ''))
  if (!/^((small|big)?int|uuid|(long)?text|(var)?(char|binary))$/.test(name))
    throw new CannotEdit(`its type is ${type}`)
  if (dialect === 'sqlite') return [name.endsWith('int') ? 'integer' : 'text', '']
  const options = [
    name === 'bigint' && `mode: '${mode}'`,
    length && `length: ${length}`,
    unsigned && 'unsigned: true',
  ].filter(Boolean)
  const builder = serial
    ? name.replace(/int$/, 'serial')
    : name === 'int' && dialect === 'postgres'
      ? 'integer'
      : name
  return [builder, options.length > 0 ? `{ ${options.join(', ')} }` : '']
}
