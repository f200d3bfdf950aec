import type { TableName } from '@keywright/sql/internal'
import { label } from '../../catalog/lookup.js'
import type { MigrationConnection } from '../../connection.js'
import { catalogOf, databases } from '../../databases/index.js'
import { readJson, schemaOf } from '../../databases/postgres/catalog-sql.js'
import type { Collation, Schema, Storage } from './schema.js'

const MAY_SELECT = `has_schema_privilege(c.relnamespace, 'usage') and has_table_privilege(c.oid, 'select')`

/** `pg_relation_size` would wait for any migration that holds the index. */
const STORAGE = `
  select ${schemaOf('c')} as schema, c.relname as name,
    case when not (${MAY_SELECT}) then 'this user may not select from it'
      when row_security_active(c.oid) then 'row-level security hides rows from this user' end as unreadable,
    nullif(x.relpages, 1)::bigint * current_setting('block_size')::bigint as "keyIndexBytes"
  from pg_class c left join pg_index i on i.indrelid = c.oid and i.indisprimary
  left join pg_class x on x.oid = i.indexrelid where c.relkind in ('r', 'p')`

const SEQUENCES = `
  select ${schemaOf('c')} as schema, c.relname as name, q.seqincrement::text as increment, q.seqmax::text as max,
    q.seqcycle as cycles, ${MAY_SELECT} as readable
  from pg_sequence q join pg_class c on c.oid = q.seqrelid`

/** The columns that hold a provider and its locale were added and renamed between releases. */
const COLLATIONS = `
  select name, deterministic, coalesce(locale, '') as locale,
    provider = 'b' or (provider = 'c' and locale ~* '^(C|POSIX|C\\.utf-?8)$') as bytewise
  from (
    select oid::regcollation::text, collisdeterministic, collprovider::text, coalesce(collcollate::text, collname::text)
    from pg_collation where oid in (select attcollation from pg_attribute) and collprovider <> 'd'
    union all
    select 'default', true, coalesce(row ->> 'datlocprovider', 'c'),
      coalesce(row ->> 'datlocale', row ->> 'daticulocale', row ->> 'datcollate')
    from (select to_jsonb(d) as row from pg_database d where datname = current_database()) as db
  ) as known (name, deterministic, provider, locale)`

type SequenceRow = TableName & { increment: string; max: string; cycles: boolean; readable: boolean }

export async function postgresSchema(connection: MigrationConnection): Promise<Schema> {
  const catalog = catalogOf(await databases.postgres.introspect(connection, [], 'quick'))
  const storage = await readJson<TableName & Storage>(connection, STORAGE)
  const sequences = await readJson<SequenceRow>(connection, SEQUENCES)
  const collations = await readJson<Collation & { name: string }>(connection, COLLATIONS)
  return {
    catalog,
    storage: new Map(storage.map((row) => [label(row), row])),
    sequences: new Map(
      sequences.map((row) => [
        label(row),
        { ...row, increment: BigInt(row.increment), max: BigInt(row.max) },
      ]),
    ),
    collations: new Map(collations.map((row) => [row.name, row])),
  }
}
