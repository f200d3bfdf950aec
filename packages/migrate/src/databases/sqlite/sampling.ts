import { findColumn } from '../../catalog/lookup.js'
import { type Sampling, slicesAlong, VALUE_LENGTH } from '../sampling.js'
import { rowidOf } from './create-table.js'
import { syntax } from './syntax.js'

export const sampling: Sampling = {
  // Any column may hold a value of any type.
  asText: (value) =>
    `(case when typeof(${value}) = 'blob' and length(${value}) = 16 then hex(${value}) when typeof(${value}) = 'real' then printf('%.17g', ${value}) else substr(cast(${value} as text), 1, ${VALUE_LENGTH}) end)`,
  comparable: (text) => `lower(${text})`,
  split: (list) => ({
    join: `cross join json_each('[' || replace(json_quote(${list}), ',', '","') || ']') as items`,
    item: 'items.value',
  }),
  async slices(table, read) {
    const rowid = rowidOf(table)
    const [first] = table.primaryKey?.columns ?? []
    const key = first === undefined ? undefined : findColumn(table, first)
    const column = rowid ? { name: rowid, type: 'integer', nullable: false } : key
    return column ? slicesAlong(syntax, { table, column }, read) : []
  },
}
