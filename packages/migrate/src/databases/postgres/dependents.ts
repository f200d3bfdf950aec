import type { Dependent } from '../../catalog/model.js'
import type { MigrationConnection } from '../../connection.js'
import { grantsOf, readJson, roleName, schemaOf, tableName } from './catalog-sql.js'

/**
 * From each dependent object to the relations and columns that it uses. A view stands for its own rule,
 * and a trigger for its copies on partitions.
 */
export const EDGES = `
  select case when r.rulename = '_RETURN' then 'pg_class'::regclass::oid else d.classid end as class,
    case when r.rulename = '_RETURN' then r.ev_class else d.objid end as object,
    used.oid as relation, used.relkind in ('v', 'm') as on_view, d.refobjsubid as number
  from pg_depend d
  left join pg_rewrite r on d.classid = 'pg_rewrite'::regclass and r.oid = d.objid
  left join pg_type y on d.refclassid = 'pg_type'::regclass and y.oid = d.refobjid
  left join pg_type e on e.oid = y.typelem
  join pg_class used on used.oid = case when d.refclassid = 'pg_class'::regclass then d.refobjid
    else coalesce(e.typrelid, y.typrelid) end
  where d.objid >= 16384 and (r.rulename = '_RETURN' and r.ev_class = used.oid) is not true
    and not exists (select from pg_trigger where d.classid = 'pg_trigger'::regclass and oid = d.objid and tgparentid <> 0)
    and (d.classid in ('pg_rewrite'::regclass, 'pg_policy'::regclass, 'pg_trigger'::regclass,
      'pg_proc'::regclass, 'pg_publication_rel'::regclass) or (d.classid = 'pg_class'::regclass and y.oid is not null))`

const comment = (what: string, text: string): string =>
  `case when ${text} is not null then format('comment on %s is %L', ${what}, ${text}) end`

const VIEWS = `
  select 'pg_class'::regclass::oid as class, v.oid as object, k.kind, ${schemaOf('v')} as schema, v.relname::text as name,
    pg_get_viewdef(v.oid) as text, format('drop %s %s', k.kind, v.oid::regclass) as drop,
    array[
      format('create %s %s%s as%s%s', k.kind, v.oid::regclass, ' with (' || array_to_string(v.reloptions, ', ') || ')',
        E'\\n' || rtrim(pg_get_viewdef(v.oid), ';'), case when not v.relispopulated then ' with no data' end),
      case when pg_get_userbyid(v.relowner) <> current_user
        then format('alter %s %s owner to %s', k.kind, v.oid::regclass, ${roleName('v.relowner')}) end,
      ${comment("k.kind || ' ' || v.oid::regclass", "obj_description(v.oid, 'pg_class')")}]
    || array(select ${comment("format('column %s.%I', v.oid::regclass, attname)", 'col_description(v.oid, attnum)')}
      from pg_attribute where attrelid = v.oid and attnum > 0)
    || array(select format('alter view %s alter column %I set default %s', v.oid::regclass, attname, pg_get_expr(adbin, adrelid))
      from pg_attrdef join pg_attribute on attrelid = adrelid and attnum = adnum where adrelid = v.oid)
    || array(select unnest(array[pg_get_indexdef(indexrelid, 0, true),
        ${comment("'index ' || indexrelid::regclass", "obj_description(indexrelid, 'pg_class')")}])
      from pg_index where indrelid = v.oid)
    || ${grantsOf('v', 'table')} as make
  from pg_class v, lateral (select case v.relkind when 'm' then 'materialized view' else 'view' end as kind) k
  where v.relkind in ('v', 'm') and v.oid >= 16384`

const POLICIES = `
  select 'pg_policy'::regclass::oid, p.oid, 'policy', null, p.polname::text, k.text, 'drop ' || k.what,
    array[format('create %s as %s for %s to %s%s', k.what, case when p.polpermissive then 'permissive' else 'restrictive' end,
        case p.polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
        (select string_agg(${roleName('role')}, ', ') from unnest(p.polroles) as role), k.text),
      ${comment('k.what', "obj_description(p.oid, 'pg_policy')")}]
  from pg_policy p, lateral (select format('policy %I on %s', p.polname, p.polrelid::regclass) as what,
    concat(' using (' || pg_get_expr(p.polqual, p.polrelid) || ')',
      ' with check (' || pg_get_expr(p.polwithcheck, p.polrelid) || ')') as text) k`

/** Triggers and rules are dropped, switched and commented alike. */
function attached(kind: 'trigger' | 'rule', catalog: string, columns: string, where: string): string {
  return `
  select '${catalog}'::regclass::oid, o.id, '${kind}', null, o.name::text, o.text, 'drop ' || k.what,
    array[o.text,
      case when o.enabled <> 'O' then format('alter table %s %s ${kind} %I', o.relation::regclass,
        case o.enabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, o.name) end,
      ${comment('k.what', `obj_description(o.id, '${catalog}')`)}]
  from (select oid, ${columns} from ${catalog} where ${where}) as o (id, name, relation, enabled, text),
    lateral (select format('${kind} %I on %s', o.name, o.relation::regclass) as what) k`
}

/** How to drop and make each object that can be reproduced. */
export const DEFINITIONS: string = `
    ${VIEWS} union all ${POLICIES}
    union all ${attached('trigger', 'pg_trigger', 'tgname, tgrelid, tgenabled, pg_get_triggerdef(oid, true)', 'not tgisinternal')}
    union all ${attached('rule', 'pg_rewrite', "rulename, ev_class, ev_enabled, rtrim(pg_get_ruledef(oid, true), ';')", "rulename <> '_RETURN' and oid >= 16384")}`

const DEPENDENTS = `
  with edges as (${EDGES}), known as (${DEFINITIONS}
  ), grouped as (
    select class, object,
      coalesce(json_agg(json_build_object('table', ${tableName('relation')}, 'column', a.attname))
        filter (where not on_view and a.attname is not null), '[]') as uses,
      coalesce(json_agg(distinct 'pg_class'::regclass::oid || ':' || relation) filter (where on_view), '[]') as needs
    from edges left join pg_attribute a on a.attrelid = relation and a.attnum = number group by class, object
  )
  select class || ':' || object as id, coalesce(known.kind, other.type) as kind, known.schema,
    coalesce(known.name, other.identity) as name, uses, needs, coalesce(known.text, '') as text,
    case when known.drop is not null
      then json_build_object('drop', known.drop, 'create', array_remove(known.make, null)) end as rebuild
  from grouped left join known using (class, object), pg_identify_object(class, object, 0) as other
  order by kind, name`

/** Views, policies, triggers, rules and whatever else PostgreSQL ties to columns, each after those that it needs. */
export async function readDependents(connection: MigrationConnection): Promise<Dependent[]> {
  const all = new Map((await readJson<Dependent>(connection, DEPENDENTS)).map((each) => [each.id, each]))
  const ordered: Dependent[] = []
  const visit = (id: string): void => {
    const dependent = all.get(id)
    if (!dependent) return
    all.delete(id)
    dependent.needs.forEach(visit)
    ordered.push(dependent)
  }
  for (const id of [...all.keys()]) visit(id)
  return ordered
}
