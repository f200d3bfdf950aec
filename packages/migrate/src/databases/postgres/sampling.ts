import type { TableName } from '@keywright/sql/internal'
import { type Row, readRows } from '../../connection.js'
import type { Sampling } from '../sampling.js'
import { SLICE_ROWS, SLICES, VALUE_LENGTH } from '../slices.js'
import { schemaOf } from './catalog-sql.js'
import { syntax } from './syntax.js'

/** No page of 8 kB holds more rows. */
const ROWS_PER_PAGE = 291
const END_PAGES = 2

const HIDDEN = `
  select ${schemaOf('c')} as schema, c.relname::text as name from pg_class c
  where c.relrowsecurity and row_security_active(c.oid)`

const TRIGGERS = `
  select ${schemaOf('c')} as schema, c.relname::text as name, g.tgname::text as trigger, p.prosrc as code,
    g.tgnewtable::text as added, g.tgoldtable::text as removed
  from pg_trigger g join pg_class c on c.oid = g.tgrelid join pg_proc p on p.oid = g.tgfoid
  where not g.tgisinternal`

export const sampling: Sampling = {
  asText: (value, { type }) =>
    type === 'bytea'
      ? `(case when octet_length(${value}) = 16 then encode(${value}, 'hex') else encode(substr(${value}, 1, 64), 'escape') end)`
      : `(left(${value}::text, ${VALUE_LENGTH}) collate "C")`,
  comparable: (text) => `lower(${text})`,
  split: (list) => ({ join: `cross join unnest(string_to_array(${list}, ',')) as item`, item: 'item' }),
  /** Rows are fetched by their place on disk, which needs no index. Each partition gives its own. */
  async slices(table, read) {
    const oid = `${syntax.literal(syntax.table(table))}::regclass`
    const sizes = await read(
      `select distinct pg_relation_size(part) / current_setting('block_size')::int as pages
      from (select ${oid} union select relid from pg_partition_tree(${oid})
        union select inhrelid::regclass from pg_inherits where inhparent = ${oid}) as parts (part)
      order by 1 desc limit 4`,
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
  hiddenTables: async (connection) => (await readRows(connection, HIDDEN)).map(tableIn),
  triggerCode: async (connection) =>
    (await readRows(connection, TRIGGERS)).map((row) => ({
      table: tableIn(row),
      name: row.trigger ?? '',
      code: row.code ?? '',
      transitions: [row.added, row.removed].flatMap((name) => name ?? []),
    })),
}

/** The limit holds for a table with many partitions. */
function rowsOn(pages: readonly number[], rows: number): string {
  const places = `select format('(%s,%s)', page, slot)::tid
    from unnest('{${[...new Set(pages)].join(',')}}'::bigint[]) as page, generate_series(1, ${rows}) as slot`
  return `where t.ctid = any (array(${places})) order by t.ctid desc limit ${4 * SLICES * SLICE_ROWS}`
}

function tableIn({ schema, name }: Row): TableName {
  return { schema: schema ?? undefined, name: name ?? '' }
}
