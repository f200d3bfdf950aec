import type { Generators } from '../../catalog/generators.js'
import { syntax } from './syntax.js'

export const generators: Generators = {
  sequenceOf: () => undefined,
  widen: () => undefined,
  resume({ table, column }, last) {
    // A plain rowid keeps no count: it goes on after the highest row.
    if (column.generator?.kind !== 'auto-increment') return []
    const name = syntax.literal(table.name)
    return [
      `insert into sqlite_sequence (name, seq) select ${name}, 0 where not exists (select 1 from sqlite_sequence where name = ${name})`,
      `update sqlite_sequence set seq = max(seq, ${last}) where name = ${name}`,
    ]
  },
}
