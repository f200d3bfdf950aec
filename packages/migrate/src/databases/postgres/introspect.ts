// Reads the catalog in a few statements. Each query below is a piece of one large one, which gives every table
// as JSON in the shape of the model. In them `c` is the table, `a` a column, `i` and `x` an index, and `k` a constraint.
import type { CatalogData, CatalogDepth, Collation, Sequence, Table } from '../../catalog/model.js'
import { withTreeFacts } from '../../catalog/partitions.js'
import { type MigrationConnection, readRows } from '../../connection.js'
import { refusal } from '../../refusal.js'
import {
  columnNames,
  grantsOf,
  readJson,
  roleName,
  SEQUENCE_OPTIONS,
  schemaOf,
  tableName,
  treeOids,
} from './catalog-sql.js'
import { readDependents } from './dependents.js'
import { readHiddenReaders } from './hidden-readers.js'

const list = (query: string): string => `coalesce((select json_agg(part) from (${query}) as part), '[]')`
const one = (query: string): string => `(select to_json(part) from (${query} limit 1) as part)`

const action = (code: string): string => `case ${code} when 'a' then 'no action' when 'r' then 'restrict'
  when 'c' then 'cascade' when 'n' then 'set null' else 'set default' end`

const CONSTRAINT = `k.conname as name, pg_get_constraintdef(k.oid) as definition,
  obj_description(k.oid, 'pg_constraint') as comment`

const FORBIDDEN = `not (has_schema_privilege(c.relnamespace, 'usage') and has_table_privilege(c.oid, 'select'))`

const GENERATOR = `
  select case when a.attidentity = '' then 'serial' else 'identity' end as kind,
    ${tableName('s.oid')} as sequence, a.attidentity = 'a' as always,
    exists (select from pg_depend o where o.classid = 'pg_class'::regclass and o.objid = s.oid
        and o.refobjid = c.oid and o.refobjsubid = a.attnum)
      and not exists (select from pg_depend u where u.refclassid = 'pg_class'::regclass and u.refobjid = s.oid
        and u.objid is distinct from d.oid and not exists (select from pg_attrdef
          join pg_attribute on attrelid = adrelid and attnum = adnum and attname = a.attname and attinhcount > 0
          where u.classid = 'pg_attrdef'::regclass and pg_attrdef.oid = u.objid and adrelid in (${treeOids('c.oid')})))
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
    q.seqincrement < 0 as falls, (case when q.seqincrement < 0 then q.seqmin else q.seqmax end)::text as end,
    ${FORBIDDEN} as forbidden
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

const COLUMN_GRANTS = `
  select lower(g.privilege_type) as privilege,
    concat(${roleName('g.grantee')}, case when g.is_grantable then ' with grant option' end) as to
  from aclexplode(a.attacl) g`

const OWNED_SEQUENCES = `
  select s.oid::regclass::text from pg_depend o join pg_class s on s.oid = o.objid and s.relkind = 'S'
  where o.classid = 'pg_class'::regclass and o.refclassid = 'pg_class'::regclass and o.refobjid = c.oid
    and o.refobjsubid = a.attnum and o.deptype = 'a'`

/** Domains with a rule or a default, and those that are built on one. */
const CONSTRAINED = `
  select t.oid from pg_type t where t.typtype = 'd'
    and (t.typnotnull or t.typdefault is not null or exists (select from pg_constraint where contypid = t.oid))
  union select t.oid from pg_type t join constrained on t.typbasetype = constrained.oid`

const COLUMNS = `
  select a.attname as name, format_type(a.atttypid, a.atttypmod) as type, not a.attnotnull as nullable,
    case when a.attgenerated = '' then pg_get_expr(d.adbin, d.adrelid) end as default,
    case when a.attgenerated <> '' then pg_get_expr(d.adbin, d.adrelid) end as computed,
    (select a.attcollation::regcollation::text from pg_type y
      where y.oid = a.atttypid and y.typcollation <> a.attcollation) as collation,
    case when d.oid is not null or a.attidentity <> '' then ${one(GENERATOR)} end as generator,
    nullif(a.attinhcount > 0, false) as inherited, col_description(c.oid, a.attnum) as comment,
    nullif(array_remove(array[case when a.attstattarget >= 0 then 'set statistics ' || a.attstattarget end,
      'set (' || array_to_string(a.attoptions, ', ') || ')'], null), '{}') as settings,
    case when a.attacl is not null then ${list(COLUMN_GRANTS)} end as grants,
    nullif(array(${OWNED_SEQUENCES}), '{}') as sequences,
    nullif(a.atttypid in (select oid from constrained), false) as constrained
  from pg_attribute a left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
  where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped order by a.attnum`

const INDEX_BUILD = `
  select x.oid::bigint as oid, pg_get_indexdef(x.oid) as statement, i.indisprimary as primary, i.indisvalid as valid,
    i.indimmediate as immediate, (select spcname from pg_tablespace where oid = x.reltablespace) as tablespace,
    obj_description(x.oid, 'pg_class') as "indexComment",
    array(select f.conname from pg_depend d join pg_constraint f on f.oid = d.objid and f.contype = 'f' and f.conparentid = 0
      where d.classid = 'pg_constraint'::regclass and d.refclassid = 'pg_class'::regclass and d.refobjid = x.oid
      order by f.oid) as referrers,
    array(select r.ev_class::regclass::text from pg_depend d join pg_rewrite r on r.oid = d.objid
      where d.classid = 'pg_rewrite'::regclass and d.refclassid = 'pg_constraint'::regclass and d.refobjid = k.oid) as groupers`

const indexes = (depth: CatalogDepth): string => `
  select x.relname as name, coalesce(pg_get_constraintdef(k.oid), pg_get_indexdef(x.oid, 0, true)) as definition,
    obj_description(k.oid, 'pg_constraint') as comment,
    ${columnNames('c.oid', '(i.indkey::int2[])[0:i.indnkeyatts - 1]')} as columns,
    i.indisunique and i.indisvalid as unique, k.oid is not null as constraint,
    i.indexprs is not null or i.indpred is not null as computed,
    i.indisclustered as clustered, i.indisreplident as "replicaIdentity",
    array_to_string(x.reloptions, ', ') as storage, ${depth === 'full' ? one(INDEX_BUILD) : 'null'} as build
  from pg_index i join pg_class x on x.oid = i.indexrelid
  left join pg_constraint k on k.conrelid = c.oid and k.conindid = x.oid and k.contype in ('p', 'u', 'x')
  where i.indrelid = c.oid and not x.relispartition`

/** `pg_relation_size` would wait for any migration that holds the index. */
const KEY_INDEX_BYTES = `
  select nullif(x.relpages, 1)::bigint * current_setting('block_size')::bigint
  from pg_index i join pg_class x on x.oid = i.indexrelid where i.indrelid = c.oid and i.indisprimary`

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
      'create', pg_get_functiondef(tgfoid), 'drop', 'drop function ' || tgfoid::regprocedure) end as routine,
    json_build_object('kind', 'trigger', 'name', tgname, 'enabled', tgenabled, 'onUpdate', tgtype & 16 > 0,
      'source', (select prosrc from pg_proc where oid = tgfoid),
      'transitions', array_remove(array[tgoldtable::text, tgnewtable::text], null)) as reaction
  from pg_trigger where tgrelid = c.oid and not tgisinternal and tgparentid = 0 order by 1`

const RULES = `
  select 'rule' as kind, rulename as name, ev_enabled as enabled, ev_type = '2' as "onUpdate", '' as source,
    '{}'::text[] as transitions
  from pg_rewrite where ev_class = c.oid`

const STATISTICS = `
  select stxname as name, ${columnNames('c.oid', 'stxkeys::int2[]')} as columns from pg_statistic_ext where stxrelid = c.oid`

const OBSTACLE = `
  select case when c.reloftype <> 0 then 'typed'
    when exists (select from pg_inherits join pg_foreign_table on ftrelid = inhrelid where inhparent = c.oid) then 'foreign-child'
    when exists (select from pg_inherits h where inhrelid = c.oid and to_jsonb(h) ->> 'inhdetachpending' = 'true')
      then 'detaching' end as kind`

const PARENTS = `select json_agg(${tableName('inhparent')} order by inhseqno) from pg_inherits where inhrelid = c.oid`

/** Each column of a partition key depends on its table, also one that only an expression uses. */
const PARTITION_KEY = `
  select partexprs is not null as computed, partstrat = 'h' as hashed, array(select attname from pg_depend
    join pg_attribute on attrelid = objid and attnum = objsubid
    where classid = 'pg_class'::regclass and objid = c.oid and refobjid = c.oid and deptype = 'i' order by attnum) as columns
  from pg_partitioned_table where partrelid = c.oid`

const tables = (depth: CatalogDepth): string => `
  with recursive constrained as (${CONSTRAINED}), drawing as materialized (${DRAWING}),
    published as materialized (select * from pg_publication_tables)
  select ${schemaOf('c')} as schema, c.relname as name, ${list(COLUMNS)} as columns,
    ${one(`${indexes(depth)} and i.indisprimary`)} as "primaryKey",
    ${list(`${indexes(depth)} and not i.indisprimary order by x.relname`)} as indexes, ${list(FOREIGN_KEYS)} as "foreignKeys",
    ${list(`select ${CONSTRAINT} from pg_constraint k where k.conrelid = c.oid and k.contype = 'c' and k.coninhcount = 0 order by 1`)} as checks,
    ${list(TRIGGERS)} as triggers, ${list(RULES)} as rules, ${list(STATISTICS)} as statistics,
    pg_has_role(c.relowner, 'usage') as owned, ${FORBIDDEN} as forbidden, row_security_active(c.oid) as filtered,
    case when c.reltuples >= 0 then c.reltuples::bigint end as "estimatedRows", (${KEY_INDEX_BYTES}) as "keyIndexBytes",
    (select json_build_object('kind', kind) from (${OBSTACLE}) as found where kind is not null) as obstacle,
    (${PARENTS}) as parents, nullif(c.relispartition, false) as "isPartition", ${one(PARTITION_KEY)} as "partitionKey",
    array(select pubname from published where schemaname = n.nspname and tablename = c.relname) as publications
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
    and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
  order by n.nspname, c.relname`

const LOCK_NOT_AVAILABLE = '55P03'

/**
 * A quick catalog lacks the `build` of each index, which would wait for a lock on any table. It is read in one
 * transaction, so that no setting outlasts it in a pooler, and gives up on a lock after five seconds.
 */
export async function introspect(
  connection: MigrationConnection,
  _schemas: readonly string[],
  depth: CatalogDepth = 'full',
): Promise<CatalogData> {
  if (depth === 'full') return read(connection, depth)
  await connection.execute('begin read only')
  try {
    await connection.execute("set local lock_timeout = '5s'")
    return await read(connection, depth)
  } catch (error) {
    if ((error as { code?: string }).code !== LOCK_NOT_AVAILABLE) throw error
    throw refusal(
      'A table is locked against reads, as by a running migration, and PostgreSQL cannot describe it meanwhile. Try again when that has ended.',
    )
  } finally {
    await connection.execute('rollback')
  }
}

async function read(connection: MigrationConnection, depth: CatalogDepth): Promise<CatalogData> {
  const [server] = await readRows(
    connection,
    `select current_schema()::text as schema, current_setting('server_version_num') as version,
      current_setting('jit') as jit`,
  )
  if (!server?.schema) throw refusal('The connection has no default schema. Check its search_path.')
  // The planner would spend seconds compiling these queries.
  await connection.execute('set jit = off')
  const catalog: CatalogData = {
    dialect: 'postgres',
    product: 'PostgreSQL',
    version: [Math.floor(Number(server.version) / 10_000), Number(server.version) % 100],
    schema: server.schema,
    tables: withTreeFacts(await readJson<Table>(connection, tables(depth))),
    sequences: await readJson<Sequence>(connection, SEQUENCES),
    collations: await readJson<Collation>(connection, COLLATIONS),
    dependents: await readDependents(connection),
    hiddenReaders: depth === 'full' ? await readHiddenReaders(connection) : [],
  }
  await connection.execute(`set jit = ${server.jit}`)
  return catalog
}
