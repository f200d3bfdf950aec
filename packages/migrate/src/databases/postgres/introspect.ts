import type { CatalogData, Sequence, Table } from '../../catalog/model.js'
import { type MigrationConnection, readRows } from '../../connection.js'
import { refusal } from '../../refusal.js'
import { columnNames, grantsOf, readJson, SEQUENCE_OPTIONS, schemaOf, tableName } from './catalog-sql.js'
import { readDependents } from './dependents.js'

const list = (query: string): string => `coalesce((select json_agg(part) from (${query}) as part), '[]')`
const one = (query: string): string => `(select to_json(part) from (${query} limit 1) as part)`

const action = (code: string): string => `case ${code} when 'a' then 'no action' when 'r' then 'restrict'
  when 'c' then 'cascade' when 'n' then 'set null' else 'set default' end`

const CONSTRAINT = `k.conname as name, pg_get_constraintdef(k.oid) as definition,
  obj_description(k.oid, 'pg_constraint') as comment`

const GENERATOR = `
  select case when a.attidentity = '' then 'serial' else 'identity' end as kind,
    ${tableName('s.oid')} as sequence, a.attidentity = 'a' as always,
    exists (select from pg_depend o where o.classid = 'pg_class'::regclass and o.objid = s.oid
        and o.refobjid = c.oid and o.refobjsubid = a.attnum)
      and not exists (select from pg_depend u where u.refclassid = 'pg_class'::regclass and u.refobjid = s.oid
        and u.objid is distinct from d.oid)
      and not exists (select from drawing where strpos(drawing.text, lower(s.relname)) > 0) as owned,
    ${SEQUENCE_OPTIONS} as options,
    ${grantsOf('s', 'sequence')} as grants
  from (
    select refobjid as id from pg_depend
    where classid = 'pg_attrdef'::regclass and objid = d.oid and refclassid = 'pg_class'::regclass
    union all
    select objid from pg_depend where refclassid = 'pg_class'::regclass and refobjid = c.oid
      and refobjsubid = a.attnum and classid = 'pg_class'::regclass and deptype = 'i'
  ) used join pg_sequence q on q.seqrelid = used.id join pg_class s on s.oid = used.id`

/** Functions and defaults that name a sequence as text, of which PostgreSQL records no dependency. */
const DRAWING = `
  select lower(prosrc) as text from pg_proc where oid >= 16384 and prosrc ~* 'nextval'
  union all select lower(text) from pg_attrdef, pg_get_expr(adbin, adrelid) as text where strpos(text, 'nextval((') > 0`

const SEQUENCES = `
  select ${schemaOf('c')} as schema, c.relname as name, format_type(q.seqtypid, null) as type,
    q.seqincrement < 0 as falls, (case when q.seqincrement < 0 then q.seqmin else q.seqmax end)::text as end
  from pg_sequence q join pg_class c on c.oid = q.seqrelid`

const COLUMNS = `
  select a.attname as name, format_type(a.atttypid, a.atttypmod) as type, not a.attnotnull as nullable,
    case when a.attgenerated = '' then pg_get_expr(d.adbin, d.adrelid) end as default,
    case when a.attgenerated <> '' then pg_get_expr(d.adbin, d.adrelid) end as computed,
    (select a.attcollation::regcollation::text from pg_type y
      where y.oid = a.atttypid and y.typcollation <> a.attcollation) as collation,
    case when d.oid is not null or a.attidentity <> '' then ${one(GENERATOR)} end as generator
  from pg_attribute a left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
  where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped order by a.attnum`

const PRIMARY_KEY = `
  select ${CONSTRAINT}, ${columnNames('c.oid', 'k.conkey')} as columns,
    i.indisclustered as clustered, i.indisreplident as "replicaIdentity",
    (select array_to_string(reloptions, ', ') from pg_class where oid = i.indexrelid) as storage
  from pg_constraint k join pg_index i on i.indexrelid = k.conindid where k.conrelid = c.oid and k.contype = 'p'`

const INDEXES = `
  select x.relname as name, coalesce(pg_get_constraintdef(k.oid), pg_get_indexdef(x.oid, 0, true)) as definition,
    ${columnNames('c.oid', '(i.indkey::int2[])[0:i.indnkeyatts - 1]')} as columns,
    i.indisunique and i.indisvalid as unique, k.oid is not null as constraint,
    i.indexprs is not null or i.indpred is not null as computed
  from pg_index i join pg_class x on x.oid = i.indexrelid
  left join pg_constraint k on k.conrelid = c.oid and k.conindid = x.oid and k.contype in ('u', 'x')
  where i.indrelid = c.oid and not i.indisprimary order by x.relname`

const FOREIGN_KEYS = `
  select ${CONSTRAINT}, ${columnNames('c.oid', 'k.conkey')} as columns, ${tableName('k.confrelid')} as target,
    ${columnNames('k.confrelid', 'k.confkey')} as "targetColumns", k.confmatchtype = 'f' as "matchFull",
    ${action('k.confdeltype')} as "onDelete", ${action('k.confupdtype')} as "onUpdate",
    nullif(${columnNames('c.oid', `translate(to_jsonb(k) ->> 'confdelsetcols', '[]', '{}')::int2[]`)}, '{}') as clears,
    nullif(concat_ws(' ', case when k.condeferrable then 'deferrable' end,
      case when k.condeferred then 'initially deferred' end,
      case when to_jsonb(k) ->> 'conenforced' = 'false' then 'not enforced' end, case when not k.convalidated then 'not valid' end), '') as options
  from pg_constraint k where k.conrelid = c.oid and k.contype = 'f' and k.conparentid = 0 order by k.conname`

const TRIGGERS = `
  select tgname as name, pg_get_triggerdef(oid, true) as definition, nullif(tgenabled in ('D', 'R'), false) as disabled,
    case when tgname ~ '^keywright_(first_)?version_' then json_build_object(
      'create', pg_get_functiondef(tgfoid), 'drop', 'drop function ' || tgfoid::regprocedure) end as routine
  from pg_trigger where tgrelid = c.oid and not tgisinternal order by 1`

const OBSTACLE = `
  select case when c.relkind = 'p' then 'partitioned' when c.relispartition then 'partition'
    when exists (select from pg_inherits where c.oid in (inhrelid, inhparent)) then 'inheritance'
    when c.reloftype <> 0 then 'typed' end as kind`

const TABLES = `
  select ${schemaOf('c')} as schema, c.relname as name, ${list(COLUMNS)} as columns,
    ${one(PRIMARY_KEY)} as "primaryKey", ${list(INDEXES)} as indexes, ${list(FOREIGN_KEYS)} as "foreignKeys",
    ${list(`select ${CONSTRAINT} from pg_constraint k where k.conrelid = c.oid and k.contype = 'c' order by 1`)} as checks,
    ${list(TRIGGERS)} as triggers,
    case when c.reltuples >= 0 then c.reltuples::bigint end as "estimatedRows",
    (select json_build_object('kind', kind) from (${OBSTACLE}) as found where kind is not null) as obstacle,
    array(select pubname from published where schemaname = n.nspname and tablename = c.relname) as publications
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
    and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
  order by n.nspname, c.relname`

export async function introspect(connection: MigrationConnection): Promise<CatalogData> {
  const [server] = await readRows(
    connection,
    `select current_schema()::text as schema, current_setting('server_version_num') as version,
      current_setting('jit') as jit`,
  )
  if (!server?.schema) throw refusal('The connection has no default schema. Check its search_path.')
  // The planner would spend seconds compiling these queries.
  await connection.execute('set jit = off')
  const published = 'with published as materialized (select * from pg_publication_tables)'
  const tables = await readJson<Table>(
    connection,
    `${published}, drawing as materialized (${DRAWING}) ${TABLES}`,
  )
  const sequences = await readJson<Sequence>(connection, SEQUENCES)
  const dependents = await readDependents(connection)
  await connection.execute(`set jit = ${server.jit}`)
  const version = [Math.floor(Number(server.version) / 10_000), Number(server.version) % 100] as const
  return {
    dialect: 'postgres',
    mariadb: false,
    version,
    schema: server.schema,
    tables,
    dependents,
    sequences,
  }
}
