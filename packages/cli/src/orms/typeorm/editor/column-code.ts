import type { Column } from '@keywright/migrate/internal'
import type { DialectName } from '@keywright/sql/internal'
import { importName } from '../../../source/imports.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as } from '../../../source/syntax.js'
import { nameOf, optionOf, propertiesOf, stringOf } from '../../../source/values.js'
import { CannotEdit, type ColumnEdit } from '../../orm.js'
import { defaultOf, keepsDefault, sameType, shortType, sqlTypeOf } from '../../sql-type.js'
import { DIALECTS } from '../dialects.js'
import type { Entity, EntityColumn } from '../schema.js'

/** The options that an edit sets itself. */
const REWRITTEN =
  /^(name|type|column|length|width|unsigned|generated|generatedIdentity|primary|nullable|version|required|keepDefault)$/

/**
 * The options to set, where that is all an edit takes. The declaration then keeps what the database does not
 * show, such as a strategy, an enum or a UUID that TypeORM generates.
 */
export function optionsFor(
  file: SourceFile,
  old: EntityColumn,
  { column, previous, role, primary }: ColumnEdit,
): Record<string, string> | undefined {
  const isVersion = /^(Version|versionColumn)$/.test(old.helper)
  if (role === 'version' && isVersion) return {}
  if (role !== 'plain' || !previous || isVersion || old.helper === 'VersionColumn') return undefined
  const isKey = /^(Key|keyColumn)$/.test(old.helper)
  const isOurs = isKey || /^(KeyRef|keyRefColumn)$/.test(old.helper)
  const retyped = !sameType(previous.type, column.type)
  const leavesKey = old.primary && primary === 'no'
  const joinsKey = !old.primary && primary !== 'no'
  if (!isOurs && (retyped || leavesKey || !previous.generator !== !column.generator)) return undefined
  const given = as(old.declaration, 'CallExpression')?.arguments.at(-1)
  if (!old.options && !isOurs && old.declaration.type !== 'CallExpression') return undefined
  if (!old.options && given && !isOurs && stringOf(given) === undefined)
    throw new CannotEdit('its options are declared elsewhere')
  return {
    ...(retyped && { column: file.quote(column.type) }),
    ...(previous.nullable !== column.nullable && { nullable: String(column.nullable) }),
    ...((leavesKey || joinsKey) && { primary: String(joinsKey) }),
    // A second key is unique by default, and the database keeps the index that it has.
    ...(isKey && (leavesKey || joinsKey) && !optionOf(old.options, 'unique') && { unique: String(joinsKey) }),
  }
}

/** The options of the old declaration that stay. Throws where the new one cannot carry them. */
export function keptOptions(
  file: SourceFile,
  old: EntityColumn | undefined,
  { column, previous, role }: ColumnEdit,
): string[] {
  if (old && /\.\.\./.test(file.textOf(old.declaration)))
    throw new CannotEdit('its options are spread from another object')
  const kept = propertiesOf(old?.options).filter(({ key }) => {
    const name = nameOf(key) ?? ''
    if (name === 'transformer' && role !== 'plain') throw new CannotEdit('it has a transformer')
    if (name === 'default')
      return (
        role !== 'version' &&
        previous?.default === column.default &&
        (role === 'plain' || column.default !== undefined)
      )
    if (name === 'collation' && previous?.collation !== column.collation) return false
    if (name === 'collation' || name === 'charset') return /char|text/i.test(column.type)
    return !REWRITTEN.test(name)
  })
  const generated = /^PrimaryGeneratedColumn$/.test(old?.helper ?? '')
    ? as(old?.declaration, 'CallExpression')?.arguments[0]
    : optionOf(old?.options, 'generated')
  const options = kept.map((property) => file.textOf(property))
  if (role === 'plain' && stringOf(generated) === 'uuid') options.push(`generated: ${file.quote('uuid')}`)
  return options
}

/** A column's decorator without the `@`, or its entry in an `EntitySchema`. It adds the imports. */
export function columnCode(
  { file, class: isClass }: Entity,
  edit: ColumnEdit,
  dialect: DialectName,
  given: readonly string[],
): string {
  const { column, role, strategy, primary } = edit
  const options = [...given]
  const object = (): string => (options.length > 0 ? `{ ${options.join(', ')} }` : '')
  const ours = (decorator: string, helper: string): string =>
    importName(file, 'keywright/typeorm', isClass ? decorator : helper)
  if (role === 'version') return `${ours('Version', 'versionColumn')}(${object()})`
  if (column.nullable && primary === 'no') options.push('nullable: true')
  if (strategy) {
    if (!sameType(column.type, strategy.sqlType))
      options.push(`column: ${file.quote(shortType(column.type))}`)
    if (keepsDefault(edit) && !given.some((option) => option.startsWith('default')))
      options.push(keptDefault(file, column))
    if (role === 'reference' && primary !== 'no') options.push('primary: true')
    // The unique index is declared beside the column, under its name in the database.
    const isSecondKey = role === 'key' && primary === 'no'
    if (isSecondKey) options.push('primary: false')
    if (isSecondKey && !given.some((option) => option.startsWith('unique'))) options.push('unique: false')
    const call = importName(file, 'keywright', strategy.name) + strategy.code.slice(strategy.name.length)
    const helper = role === 'key' ? ours('Key', 'keyColumn') : ours('KeyRef', 'keyRefColumn')
    return `${helper}(${[call, object()].filter(Boolean).join(', ')})`
  }
  const { name, length, unsigned } = sqlTypeOf(column.type)
  options.push(`type: ${file.quote(name === 'int' ? DIALECTS[dialect].int : name)}`)
  if (length) options.push(`length: ${length}`)
  if (unsigned) options.push('unsigned: true')
  const value = given.some((option) => /^(default|generated)/.test(option)) ? undefined : defaultOf(column)
  if (value !== undefined) options.push(`default: ${value}`)
  const { generator } = column
  const how = generator && file.quote(generator.kind === 'identity' ? 'identity' : 'increment')
  if (generator?.kind === 'identity' && generator.always)
    options.push(`generatedIdentity: ${file.quote('ALWAYS')}`)
  if (isClass && how && primary !== 'no')
    return `${importName(file, 'typeorm', 'PrimaryGeneratedColumn')}(${how}, ${object()})`
  if (how) options.push(`generated: ${how}`)
  if (isClass)
    return `${importName(file, 'typeorm', primary === 'no' ? 'Column' : 'PrimaryColumn')}(${object()})`
  if (primary !== 'no') options.push('primary: true')
  return object()
}

/** TypeORM's diff reads a sequence and a random UUID as generated, and any other default as it is. */
function keptDefault(file: SourceFile, column: Column): string {
  const isGenerated =
    column.generator || /^(gen_random_uuid|uuid_generate_v\d)\(\)$/.test(column.default ?? '')
  return isGenerated ? 'keepDefault: true' : `default: () => ${file.quote(column.default as string)}`
}

/** The property's TypeScript type. TypeORM holds 64-bit integers as strings. */
export function propertyType({ column, strategy }: ColumnEdit, dialect: DialectName): string {
  const { name } = sqlTypeOf(column.type)
  if (strategy) return strategy.valueType === 'number' ? 'number' : 'string'
  const isNumber = name === 'bigint' ? DIALECTS[dialect].readsBigintAsNumber : name.endsWith('int')
  return isNumber ? 'number' : 'string'
}
