import type { Connection } from '../connection.js'
import { raw, type Statement, sql } from '../statement.js'
import { type Task, wait } from '../task.js'
import { type Dialect, type DialectName, quoteTable, type TableName } from './dialect.js'

/** What the catalog says of a user's column. */
export interface ColumnFacts {
  readonly type: string
  /** What the database fills the column with. On PostgreSQL it is the name of a sequence. */
  readonly generator: string | undefined
  /** Whether that generator goes on from the highest key in the table, whoever made it. */
  readonly followsHighestKey: boolean
  /** Whether it gives out the numbers of deleted rows again. */
  readonly repeatsKeys: boolean
  /** As `Dialect.collated` takes it. Absent where the column holds no text, or no collation can disorder keys. */
  readonly collation: string | undefined
}

/** Starts the name of the trigger or check by which a migration refuses an insert that gives no key. */
export const KEY_REQUIRED_PREFIX: string = 'keywright_key_required_'

type FactsQuery = (dialect: Dialect, table: TableName, column: string) => Statement

/** Each selects one row, or none if there is no such column. */
const COLUMN_FACTS: Readonly<Record<DialectName, FactsQuery>> = {
  postgres: (dialect, table, column) => sql`
    select format_type(coalesce(nullif(t.typbasetype, 0), a.atttypid), greatest(a.atttypmod, t.typtypmod)) as type,
      case when a.attidentity <> ''
        then pg_get_serial_sequence(cast(cast(a.attrelid as regclass) as text), cast(a.attname as text))
        else (
          select cast(cast(s.oid as regclass) as text) from pg_attrdef d
          join pg_depend p on p.classid = cast('pg_attrdef' as regclass) and p.objid = d.oid
          join pg_class s on p.refclassid = cast('pg_class' as regclass) and s.oid = p.refobjid and s.relkind = 'S'
          where d.adrelid = a.attrelid and d.adnum = a.attnum limit 1)
      end as generator,
      (select quote_ident(n.nspname) || '.' || quote_ident(c.collname)
        from pg_collation c join pg_namespace n on n.oid = c.collnamespace where c.oid = a.attcollation) as ordering
    from pg_attribute a join pg_type t on t.oid = a.atttypid
    where a.attrelid = to_regclass(cast(${quoteTable(dialect, table)} as text))
      and a.attname = cast(cast(${column} as text) as name) and not a.attisdropped`,

  // Without a length the type is a LONGTEXT, which Prisma's driver adapter cannot read before 6.17.
  mysql: (_dialect, { schema, name }, column) => sql`
    select cast(column_type as char(255)) as type,
      case when extra like '%auto_increment%' then 'AUTO_INCREMENT'
        when column_default like 'nextval(%' then 'a sequence' end as generator,
      case when extra like '%auto_increment%' then 'yes' end as follows_highest,
      cast(collation_name as char) as ordering
    from information_schema.columns
    where table_schema = ${schema ?? sql`database()`} and table_name = ${name} and column_name = ${column}`,

  // A primary key without an index of its own is the rowid, which fills itself in unless a trigger refuses that.
  // Every integer has 64 bits, and a column that is declared as a UUID holds any text.
  sqlite: (dialect, { schema = 'main', name }, column) => sql`
    select case when type like '%int%' then 'bigint' when type like 'uuid' then 'text' else type end as type,
      case when pk = 1 and not exists (select 1 from pragma_index_list(${name}, ${schema}) where origin = 'pk')
        and not exists (select 1 from ${raw(dialect.quote(schema))}.sqlite_master as guard
          where guard.type = 'trigger' and guard.tbl_name = ${name} collate nocase
            and instr(guard.name, ${KEY_REQUIRED_PREFIX}) = 1
            and instr(lower(guard.sql), lower(${`new.${dialect.quote(column)}`})) > 0)
        then 'INTEGER PRIMARY KEY' end as generator,
      'yes' as follows_highest,
      (select sql from ${raw(dialect.quote(schema))}.sqlite_master
        where type = 'table' and name = ${name} collate nocase) as definition
    from pragma_table_info(${name}, ${schema}) where name = ${column} collate nocase`,
}

/** Strings, quoted names and comments in SQLite's SQL. */
const NOT_CODE = /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--.*|\/\*[\s\S]*?\*\//g

/** Asks the catalog, which needs no privilege on the table's rows. `undefined` if there is no such column. */
export function* readColumnFacts(
  dialect: Dialect,
  connection: Pick<Connection, 'query'>,
  table: TableName,
  column: string,
): Task<ColumnFacts | undefined> {
  const [row] = yield* wait(connection.query(COLUMN_FACTS[dialect.name](dialect, table, column)))
  if (!row) return undefined
  const generator = row.generator ?? undefined
  // Only the table's own SQL tells whether SQLite remembers its highest row number.
  const forgetsHighest =
    Boolean(row.definition) && !/\bautoincrement\b/i.test(`${row.definition}`.replace(NOT_CODE, ' '))
  return {
    type: row.type ?? '',
    generator,
    followsHighestKey: generator !== undefined && Boolean(row.follows_highest),
    repeatsKeys: generator !== undefined && forgetsHighest,
    collation: row.ordering ?? undefined,
  }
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
