import type { Generators } from '../../catalog/generators.js'
import { declaredRange } from '../../catalog/types.js'
import { syntax } from './syntax.js'

const [LOWEST, HIGHEST] = declaredRange({ type: 'bigint' })

export const generators: Generators = {
  sequenceOf: ({ generator }) => (generator && 'sequence' in generator ? generator.sequence : undefined),
  widen(sequence) {
    const { type, falls, end } = sequence
    if (BigInt(end) === (falls ? LOWEST : HIGHEST)) return undefined
    const alter = `alter sequence ${syntax.table(sequence)}`
    const limit = falls ? 'minvalue' : 'maxvalue'
    return { up: [`${alter} as bigint no ${limit}`], down: [`${alter} as ${type} ${limit} ${end}`] }
  },
  resume(_place, last, sequence) {
    if (!sequence) return []
    const name = syntax.table(sequence)
    const isAhead = `used.last ${sequence.falls ? '<=' : '>='} last_value`
    return [
      `select setval(${syntax.literal(name)}, used.last) from (select ${last} as last) as used, ${name} where ${isAhead}`,
    ]
  },
}
