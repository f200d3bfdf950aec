import { type Sampling, SLICE_ROWS, SLICES, VALUE_LENGTH } from '../sampling.js'
import { membersOf } from './trees.js'

/** No page of 8 kB holds more rows. */
const ROWS_PER_PAGE = 291
const END_PAGES = 2

export const sampling: Sampling = {
  asText: (value, { type }) =>
    type === 'bytea'
      ? `(case when octet_length(${value}) = 16 then encode(${value}, 'hex') else encode(substr(${value}, 1, 64), 'escape') end)`
      : `(left(${value}::text, ${VALUE_LENGTH}) collate "C")`,
  comparable: (text) => `lower(${text})`,
  split: (list) => ({ join: `cross join unnest(string_to_array(${list}, ',')) as item`, item: 'item' }),
  /** Rows are fetched by their place on disk, which needs no index. Each partition gives its own. */
  async slices(table, read) {
    const sizes = await read(
      `select distinct pg_relation_size(part) / current_setting('block_size')::int as pages
      from (${membersOf(table)}) as parts (part) order by 1 desc limit 4`,
    )
    const counts = (sizes ?? []).map(({ pages }) => Number(pages)).filter((pages) => pages > 0)
    const spaced = Array.from({ length: SLICES }, (_, at) =>
      Math.floor(((counts[0] ?? 0) * (at + 0.5)) / SLICES),
    )
    const ends = counts.flatMap((pages) =>
      Array.from({ length: Math.min(END_PAGES, pages) }, (_, at) => pages - 1 - at),
    )
    return [rowsOn(spaced, SLICE_ROWS), rowsOn(ends, ROWS_PER_PAGE)]
  },
}

/** The limit holds for a table with many partitions. */
function rowsOn(pages: readonly number[], rows: number): string {
  const places = `select format('(%s,%s)', page, slot)::tid
    from unnest('{${[...new Set(pages)].join(',')}}'::bigint[]) as page, generate_series(1, ${rows}) as slot`
  return `where t.ctid = any (array(${places})) order by t.ctid desc limit ${4 * SLICES * SLICE_ROWS}`
}
