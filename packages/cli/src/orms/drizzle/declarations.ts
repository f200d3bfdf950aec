import { originalName } from '../../source/imports.js'
import { nameOf, stringOf } from '../../source/syntax.js'
import type { Declaration } from '../declarations.js'
import type { StrategyReader } from '../strategies.js'
import { builderNameOf, type DrizzleColumn, type DrizzleTable } from './tables.js'

export function declarationsOf(tables: readonly DrizzleTable[], strategies: StrategyReader): Declaration[] {
  return tables.flatMap((table) =>
    table.columns.flatMap((column) => {
      const role = roleOf(table, column)
      const argument = column.chain[0]?.arguments.find((each) => stringOf(each) === undefined)
      const strategy = role === 'key' ? strategies.fromCode(table.file, argument) : undefined
      return role ? { table, column: column.name, role, strategy } : []
    }),
  )
}

function roleOf({ file }: DrizzleTable, column: DrizzleColumn): Declaration['role'] | undefined {
  const builder = builderNameOf(file, column)
  const has = (name: RegExp): boolean =>
    column.chain.slice(1).some(({ callee }) => name.test(nameOf(callee) ?? ''))
  const first = column.chain[0]
  const name = builder ?? (first && originalName(file, first.callee))
  if (name === 'key') return 'key'
  if (builder === 'version') return 'version'
  if (has(/^(\$default(Fn)?|defaultRandom)$/)) return 'unique'
  if (builder?.endsWith('serial') || has(/^(autoincrement|generated(Always|ByDefault)AsIdentity)$/))
    return 'counter'
  const isOpen = has(/^(default(Now)?|\$onUpdate(Fn)?|generatedAlwaysAs)$/)
  return builder === undefined || isOpen ? undefined : 'chosen'
}
