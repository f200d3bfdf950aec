import type { Catalog } from '../../catalog/catalog.js'
import { findColumn, plainUniqueIndexes } from '../../catalog/lookup.js'
import { familyOf } from '../../catalog/types.js'
import { type Sampling, slicesAlong, VALUE_LENGTH } from '../sampling.js'

/** Longer text would be a blob, on which MySQL builds no index for a join. */
const COMPARED_BYTES = 191

export function samplingFor({ syntax }: Catalog): Sampling {
  return {
    asText(value, column) {
      const text = `cast(left(convert(${value} using utf8mb4), ${VALUE_LENGTH}) as binary)`
      if (/blob|binary/i.test(column.type))
        return `if(length(${value}) = 16, cast(hex(${value}) as binary), left(${value}, 64))`
      return familyOf(column) === 'integer' ? syntax.toText(value, column) : text
    },
    comparable: (text) => `left(cast(lower(convert(${text} using utf8mb4)) as binary), ${COMPARED_BYTES})`,
    split: (list) => ({
      join: `cross join json_table(concat('[', replace(json_quote(convert(${list} using utf8mb4)), ',', '","'), ']'), '$[*]' columns (item text character set utf8mb4 path '$')) as items`,
      item: 'items.item',
    }),
    async slices(table, read) {
      const column = [table.primaryKey, ...plainUniqueIndexes(table)]
        .flatMap((index) => index?.columns[0] ?? [])
        .map((name) => findColumn(table, name))
        .find((each) => familyOf(each) !== 'other')
      return column ? slicesAlong(syntax, { table, column }, read) : []
    },
  }
}
