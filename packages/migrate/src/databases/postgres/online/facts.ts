import type { TableName } from '@keywright/sql/internal'
import { label, sameTable } from '../../../catalog/lookup.js'
import type { MigrationConnection } from '../../../connection.js'
import { refusal } from '../../../refusal.js'
import { WORK } from '../../online.js'
import { columnNames, readJson, roleName, schemaOf } from '../catalog-sql.js'
import { syntax } from '../syntax.js'

/** What only an online change needs to know: it must copy all that `alter column ... type` would have kept. */
export interface Facts {
  readonly searchPath: string
  readonly user: string
  readonly canCreateSchema: boolean
  readonly workSchemaExists: boolean
  /** Whether the user may write without firing triggers. */
  readonly canMuteTriggers: boolean
  readonly tables: readonly TableFacts[]
}

export interface TableFacts extends TableName {
  readonly owned: boolean
  /** Whether a row policy hides rows from the user. */
  readonly filtered: boolean
  readonly columns: readonly ColumnFacts[]
  readonly indexes: readonly IndexFacts[]
  readonly reactions: readonly Reaction[]
  readonly statistics: readonly { readonly name: string; readonly columns: readonly string[] }[]
}

export interface Reaction {
  readonly kind: 'trigger' | 'rule'
  readonly name: string
  /** `pg_trigger.tgenabled`. */
  readonly enabled: string
  readonly onUpdate: boolean
  readonly source: string
  /** The names that `referencing` gives to the old and the new rows. */
  readonly transitions: readonly string[]
}

export interface ColumnFacts {
  readonly name: string
  readonly comment?: string
  /** Its statistics target and options, as actions of `alter column`. */
  readonly settings: readonly string[]
  readonly grants: readonly { readonly privilege: string; readonly to: string }[]
  /** The sequences that would be dropped with it, as SQL, but for an identity's. */
  readonly sequences: readonly string[]
  /** Whether its type is a domain with a rule or a default of its own, so that it may not stay null. */
  readonly constrained: boolean
}

export interface IndexFacts {
  readonly name: string
  readonly definition: string
  readonly unique: boolean
  /** Whether it has an expression or a condition. */
  readonly computed: boolean
  readonly valid: boolean
  readonly immediate: boolean
  /** `pg_constraint.contype`, if it is a constraint's. */
  readonly constraint?: 'p' | 'u' | 'x'
  readonly clustered: boolean
  readonly replicaIdentity: boolean
  readonly tablespace?: string
  readonly comment?: string
  readonly constraintComment?: string
  /** The foreign keys that rest on it. */
  readonly referrers: readonly string[]
  /** The views that group by this primary key, and so may show the table's other columns. */
  readonly groupers: readonly string[]
}

const list = (query: string): string => `coalesce((select json_agg(part) from (${query}) as part), '[]')`

const COLUMNS = `
  select a.attname as name, col_description(c.oid, a.attnum) as comment,
    array_remove(array[case when a.attstattarget >= 0 then 'set statistics ' || a.attstattarget end,
      'set (' || array_to_string(a.attoptions, ', ') || ')'], null) as settings,
    ${list(`select lower(g.privilege_type) as privilege,
      concat(${roleName('g.grantee')}, case when g.is_grantable then ' with grant option' end) as to
      from aclexplode(a.attacl) g`)} as grants,
    array(select s.oid::regclass::text from pg_depend d join pg_class s on s.oid = d.objid and s.relkind = 'S'
      where d.classid = 'pg_class'::regclass and d.refobjid = c.oid and d.refobjsubid = a.attnum and d.deptype = 'a') as sequences,
    exists (with recursive types(id) as (select a.atttypid union select typbasetype from pg_type join types on oid = id)
      select from pg_type t join types on t.oid = id
      where t.typnotnull or t.typdefault is not null or exists (select from pg_constraint where contypid = t.oid)) as constrained
  from pg_attribute a where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped`

const INDEXES = `
  select x.relname as name, pg_get_indexdef(x.oid) as definition, i.indisunique as unique, i.indisvalid as valid,
    i.indexprs is not null or i.indpred is not null as computed,
    i.indimmediate as immediate, k.contype as constraint, i.indisclustered as clustered, i.indisreplident as "replicaIdentity",
    (select spcname from pg_tablespace where oid = x.reltablespace) as tablespace,
    obj_description(x.oid, 'pg_class') as comment, obj_description(k.oid, 'pg_constraint') as "constraintComment",
    array(select conname from pg_constraint where contype = 'f' and conindid = x.oid) as referrers,
    array(select r.ev_class::regclass::text from pg_depend d join pg_rewrite r on r.oid = d.objid
      where d.classid = 'pg_rewrite'::regclass and d.refclassid = 'pg_constraint'::regclass and d.refobjid = k.oid) as groupers
  from pg_index i join pg_class x on x.oid = i.indexrelid
  left join pg_constraint k on k.conrelid = c.oid and k.conindid = x.oid and k.contype in ('p', 'u', 'x')
  where i.indrelid = c.oid order by x.oid`

const REACTIONS = `
  select 'trigger' as kind, tgname as name, tgenabled as enabled, tgtype & 16 > 0 as "onUpdate", prosrc as source,
    array_remove(array[tgoldtable::text, tgnewtable::text], null) as transitions
  from pg_trigger join pg_proc p on p.oid = tgfoid where tgrelid = c.oid and not tgisinternal and tgname !~ '${WORK}'
  union all
  select 'rule', rulename, ev_enabled, ev_type = '2', '', '{}' from pg_rewrite where ev_class = c.oid`

export async function readFacts(
  connection: MigrationConnection,
  tables: readonly TableName[],
): Promise<Facts> {
  const oids = tables.map((table) => `to_regclass(${syntax.literal(syntax.table(table))})`)
  const [facts] = await readJson<Omit<Facts, 'canMuteTriggers'>>(
    connection,
    `select (select string_agg(quote_ident(name), ', ') from unnest(current_schemas(false)) as name) as "searchPath",
      current_user as user, has_database_privilege(current_database(), 'create') as "canCreateSchema",
      to_regnamespace('${WORK}') is not null as "workSchemaExists",
      ${list(`select ${schemaOf('c')} as schema, c.relname as name, pg_has_role(c.relowner, 'usage') as owned,
        row_security_active(c.oid) as filtered, ${list(COLUMNS)} as columns, ${list(INDEXES)} as indexes,
        ${list(REACTIONS)} as reactions,
        ${list(`select stxname as name, ${columnNames('c.oid', 'stxkeys::int2[]')} as columns
          from pg_statistic_ext where stxrelid = c.oid`)} as statistics
        from pg_class c where c.oid = any (array[${oids.join(', ')}]::regclass[])`)} as tables`,
  )
  // The setting ends with the statement.
  const canMuteTriggers = await connection
    .execute("select set_config('session_replication_role', 'replica', true)")
    .then(
      () => true,
      (error: unknown) => {
        if ((error as { code?: unknown }).code !== '42501') throw error
        return false
      },
    )
  return { ...(facts as Facts), canMuteTriggers }
}

export function factsOf(facts: Facts, table: TableName): TableFacts {
  const found = facts.tables.find((each) => sameTable(each, table))
  if (!found) throw refusal(`The table ${label(table)} is gone.`)
  return found
}

export function columnFacts(facts: Facts, table: TableName, column: string): ColumnFacts {
  return factsOf(facts, table).columns.find(({ name }) => name === column) as ColumnFacts
}
