import { type Dialect, type DialectName, quoteTable, type TableName } from '../dialect/index.js'
import { type Statement, sql } from '../statement.js'

type FactsQuery = (dialect: Dialect, table: TableName, column: string) => Statement

/**
 * Selects a column's `type` and its live `generator`, or null for none; no row if there is no such column.
 * On PostgreSQL the generator is the name of a sequence.
 */
export const COLUMN_FACTS: Readonly<Record<DialectName, FactsQuery>> = {
  postgres: (dialect, table, column) => sql`
    select format_type(coalesce(nullif(t.typbasetype, 0), a.atttypid), greatest(a.atttypmod, t.typtypmod)) as type,
      case when a.attidentity <> ''
        then pg_get_serial_sequence(cast(cast(a.attrelid as regclass) as text), cast(a.attname as text))
        else (
          select cast(cast(s.oid as regclass) as text) from pg_attrdef d
          join pg_depend p on p.classid = cast('pg_attrdef' as regclass) and p.objid = d.oid
          join pg_class s on p.refclassid = cast('pg_class' as regclass) and s.oid = p.refobjid and s.relkind = 'S'
          where d.adrelid = a.attrelid and d.adnum = a.attnum limit 1)
      end as generator
    from pg_attribute a join pg_type t on t.oid = a.atttypid
    where a.attrelid = to_regclass(cast(${quoteTable(dialect, table)} as text))
      and a.attname = cast(cast(${column} as text) as name) and not a.attisdropped`,

  mysql: (_dialect, { schema, name }, column) => sql`
    select cast(column_type as char) as type,
      case when extra like '%auto_increment%' then 'AUTO_INCREMENT'
        when column_default like 'nextval(%' then 'a sequence' end as generator
    from information_schema.columns
    where table_schema = ${schema ?? sql`database()`} and table_name = ${name} and column_name = ${column}`,

  // A primary key without an index of its own is the rowid, which fills itself in. Every integer has 64 bits.
  sqlite: (_dialect, { schema = 'main', name }, column) => sql`
    select case when type like '%int%' then 'bigint' else type end as type,
      case when pk = 1 and not exists (select 1 from pragma_index_list(${name}, ${schema}) where origin = 'pk')
        then 'INTEGER PRIMARY KEY' end as generator
    from pragma_table_info(${name}, ${schema}) where name = ${column} collate nocase`,
}

const BITS: Readonly<Record<string, bigint>> = {
  tinyint: 8n,
  smallint: 16n,
  mediumint: 24n,
  int: 32n,
  integer: 32n,
  bigint: 64n,
}

/** The largest integer that a SQL type holds exactly, or `undefined` if it is no type for integers. */
export function largestOf(sqlType: string): bigint | undefined {
  const [, name = '', digits, scale] = /^(\w*)(?:\((\d+)(?:,\s*(\d+))?\))?/.exec(sqlType.toLowerCase()) ?? []
  const bits = BITS[name]
  if (bits) return 2n ** (/unsigned/i.test(sqlType) ? bits : bits - 1n) - 1n
  if (name !== 'numeric' && name !== 'decimal') return undefined
  return 10n ** BigInt(Math.max(0, Number(digits ?? 19) - Number(scale ?? 0))) - 1n
}
