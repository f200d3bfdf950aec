import { label, type RoundingSetting } from '@keywright/migrate/internal'
import { settingOf } from '../../../doctor/rounding.js'
import { originalName } from '../../../source/imports.js'
import { propertyOf, stringOf } from '../../../source/values.js'
import type { SourceColumn } from '../../declarations.js'
import { storedColumn } from '../../names.js'
import type { OrmContext, UnconvertedInteger } from '../../orm.js'
import type { StrategyReader } from '../../strategies.js'
import { builderNameOf, type DrizzleColumn, type DrizzleTable, GENERATOR, modifierOf } from '../schema.js'

export function declarationsOf(tables: readonly DrizzleTable[], strategies: StrategyReader): SourceColumn[] {
  return tables.flatMap((table) =>
    table.columns.flatMap((column) => {
      const role = roleOf(table, column)
      const strategy = role === 'key' ? strategies.fromHelper(table.file, column.chain[0]) : undefined
      const mode = stringOf(propertyOf(column.chain[0]?.arguments.at(-1), 'mode')?.value)
      const valueType = mode === 'bigint' ? mode : undefined
      return role ? { table, column: column.name, role, strategy, valueType } : []
    }),
  )
}

function roleOf({ file }: DrizzleTable, column: DrizzleColumn): SourceColumn['role'] | undefined {
  const builder = builderNameOf(file, column)
  const first = column.chain[0]
  const name = builder ?? (first && originalName(file, first.callee))
  if (name === 'key') return 'key'
  if (builder === 'version') return 'version'
  if (modifierOf(column, /^(\$default(Fn)?|defaultRandom)$/)) return 'unique'
  if (builder?.endsWith('serial') || modifierOf(column, GENERATOR)) return 'counter'
  const isOpen = modifierOf(column, /^(default(Now)?|\$onUpdate(Fn)?|generatedAlwaysAs)$/)
  return builder === undefined || isOpen ? undefined : 'chosen'
}

/** `bigint({ mode: 'number' })` rounds whatever the driver does. */
export function numberColumns({ project, catalog }: OrmContext, table: DrizzleTable): RoundingSetting[] {
  return table.columns.flatMap(({ name, chain: [builder] }) => {
    const node = propertyOf(builder?.arguments.at(-1), 'mode')
    const only = stringOf(node?.value) === 'number' && storedColumn(catalog, table, name)
    if (!node || !only) return []
    const effect = `reads ${label(table, name)} as a number`
    const replacement = `mode: ${table.file.quote('bigint')}`
    return { ...settingOf(project, table.file, { node, effect, replacement }), only }
  })
}

/** `integer()` and `smallint()` turn text into a number, but their serial forms do not. */
export function unconvertedIntegers(table: DrizzleTable): UnconvertedInteger[] {
  return table.columns.flatMap((column) => {
    const builder = builderNameOf(table.file, column) ?? ''
    return /^(small)?serial$/.test(builder) ? { table, column: column.name, declaration: `${builder}()` } : []
  })
}
