import { constantOf } from '../../../source/constants.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as } from '../../../source/syntax.js'
import { booleanOf, hasSpread, optionOf, stringOf } from '../../../source/values.js'
import type { SourceColumn } from '../../declarations.js'
import type { UnconvertedInteger } from '../../orm.js'
import type { StrategyReader } from '../../strategies.js'
import { decoratorsOf, type Entity, type EntityColumn, withKin } from '../schema.js'

export function declarationsOf(entities: readonly Entity[], strategies: StrategyReader): SourceColumn[] {
  return entities.flatMap((table) =>
    withKin(table).flatMap(({ file, columns }) =>
      columns.flatMap((column) => {
        const role = roleOf(file, column)
        const strategy = role === 'key' ? strategies.fromHelper(file, column.declaration) : undefined
        return role ? { table, column: column.name, role, strategy } : []
      }),
    ),
  )
}

export function roleOf(file: SourceFile, column: EntityColumn): SourceColumn['role'] | undefined {
  const { helper, options, declaration, node } = column
  if (/^(Key|keyColumn)$/.test(helper)) return 'key'
  if (/^(Version(Column)?|versionColumn)$/.test(helper) || booleanOf(optionOf(options, 'version')))
    return 'version'
  const given = as(declaration, 'CallExpression')?.arguments ?? []
  const [marked] = decoratorsOf(file, node, /^Generated$/)
  const option = optionOf(options, 'generated')
  if (helper === 'PrimaryGeneratedColumn' || marked || (option && booleanOf(option) !== false)) {
    const how = helper === 'PrimaryGeneratedColumn' ? given[0] : (marked?.arguments[0] ?? option)
    return stringOf(how) === 'uuid' ? 'unique' : 'counter'
  }
  if (/^(KeyRef|keyRefColumn)$/.test(helper)) return 'chosen'
  // Options that come from elsewhere may hold a generator or a default.
  const isPlain = /^((Primary)?Column)?$/.test(helper) && (helper !== '' || options !== undefined)
  const isSpelledOut = given.every((each) => each === options || stringOf(each) !== undefined)
  return isPlain && isSpelledOut && !hasSpread(options) && !optionOf(options, 'default')
    ? 'chosen'
    : undefined
}

/** TypeORM turns text into a number only where a column's type is `Number`, or a transformer does. */
export function unconvertedIntegers(table: Entity): UnconvertedInteger[] {
  return withKin(table).flatMap(({ file, columns }) =>
    columns.flatMap(({ name, options, declaration }) => {
      const given = optionOf(options, 'type') ?? as(declaration, 'CallExpression')?.arguments[0]
      const type = stringOf(constantOf(file, given)) ?? ''
      const isUnconverted = /^((small)?int|int[24]|integer)$/.test(type) && !optionOf(options, 'transformer')
      return isUnconverted ? { table, column: name, declaration: `the type '${type}'` } : []
    }),
  )
}
