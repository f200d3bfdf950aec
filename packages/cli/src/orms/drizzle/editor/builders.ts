import type { Column } from '@keywright/migrate/internal'
import type { DialectName } from '@keywright/sql/internal'
import type { SourceFile } from '../../../source/source-file.js'
import { CannotEdit, type ColumnEdit } from '../../orm.js'
import { keepsDefault, sameType, shortType, sqlTypeOf } from '../../sql-type.js'
import { DIALECTS } from '../dialects.js'

export const coreModule = (dialect: DialectName): string => `drizzle-orm/${DIALECTS[dialect].family}-core`

/** Drizzle's own builder for a SQL type, and its options. */
export function builderOf(
  { type, generator }: Pick<Column, 'type' | 'generator'>,
  dialect: DialectName,
  mode: 'number' | 'bigint',
): [builder: string, options: string] {
  const { name, length, unsigned } = sqlTypeOf(type.replace(/ collate .*/, ''))
  if (!/^((small|big)?int|uuid|(long)?text|(var)?(char|binary))$/.test(name))
    throw new CannotEdit(`its type is ${type}`)
  const { int, hasPlainTypes } = DIALECTS[dialect]
  if (hasPlainTypes) return [name.endsWith('int') ? int : 'text', '']
  const options = [
    name === 'bigint' && `mode: '${mode}'`,
    length && `length: ${length}`,
    unsigned && 'unsigned: true',
  ].filter(Boolean)
  const builder = generator?.kind === 'serial' ? name.replace(/int$/, 'serial') : name.replace(/^int$/, int)
  return [builder, options.length > 0 ? `{ ${options.join(', ')} }` : '']
}

/** The options of `key` or `keyRef` that describe its column. */
export function keyOptions(file: SourceFile, edit: ColumnEdit): string[] {
  const { column, role, strategy } = edit
  const isSerial = role === 'key' && column.generator?.kind === 'serial' && /int/.test(column.type)
  const type = isSerial ? column.type.replace(/int(eger)?$/, 'serial') : shortType(column.type)
  const isUsual = strategy && !strategy.needsNamedType && sameType(type, strategy.sqlType)
  return [
    ...(isUsual ? [] : [`column: ${file.quote(type)}`]),
    ...(keepsDefault(edit) ? ['keepDefault: true'] : []),
  ]
}
