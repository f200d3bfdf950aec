import type { SourceColumn } from '../../declarations.js'
import type { StrategyReader } from '../../strategies.js'
import {
  type CompiledContract,
  generatorsOf,
  integerValueOf,
  strategyCallOf,
  tablesOf,
  VERSION_GENERATOR,
} from './contract.js'

export function declarationsOf(contract: CompiledContract, strategies: StrategyReader): SourceColumn[] {
  return tablesOf(contract).flatMap((table) => {
    const generators = generatorsOf(contract, table)
    return Object.entries(table.storage.columns).flatMap(([name, column]): SourceColumn | [] => {
      const place = { table, column: name, valueType: integerValueOf(column) }
      const generated = generators.get(name)
      const call = strategyCallOf(generated)
      if (call !== undefined) return { ...place, role: 'key', strategy: strategies.fromAnnotation(call) }
      if (generated?.onUpdate?.id === VERSION_GENERATOR) return { ...place, role: 'version' }
      if (generated?.onCreate) return { ...place, role: 'unique' }
      if (column.default === undefined) return { ...place, role: 'chosen' }
      if (column.default.kind === 'literal') return []
      return { ...place, role: column.default.expression === 'autoincrement()' ? 'counter' : 'unique' }
    })
  })
}
