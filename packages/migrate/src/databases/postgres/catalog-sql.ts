import { type MigrationConnection, readValue } from '../../connection.js'

/** Reads rows through JSON, so that arrays and booleans arrive alike from every driver. */
export async function readJson<T>(connection: MigrationConnection, query: string): Promise<T[]> {
  const json = await readValue(connection, `select json_agg(found)::text from (${query}) as found`)
  return JSON.parse(json ?? '[]', (_key, value) => value ?? undefined)
}

/** A relation's schema, or null for the default one. */
export function schemaOf(relation: string): string {
  return `(select nullif(nspname, current_schema()) from pg_namespace where oid = ${relation}.relnamespace)`
}

export function tableName(oid: string): string {
  return `(select json_build_object('schema', ${schemaOf('named')}, 'name', named.relname) from pg_class named where named.oid = ${oid})`
}

export function columnNames(relation: string, numbers: string): string {
  return `array(select a.attname from unnest(${numbers}) with ordinality as listed (number, place)
    join pg_attribute a on a.attrelid = ${relation} and a.attnum = listed.number order by listed.place)`
}

/** A query for the oids of some relations and of all that descend from them, as `member`. `oids` is a list in SQL. */
export function treeOids(oids: string): string {
  return `with recursive tree (member) as (select unnest(array[${oids}]::oid[])
      union select inhrelid from pg_inherits join tree on inhparent = member) select member from tree`
}

export function roleName(oid: string): string {
  return `case when ${oid} = 0 then 'public' else quote_ident(pg_get_userbyid(${oid})) end`
}

/**
 * The statements that give a new relation the privileges that `relation` has. Default privileges would
 * give it more than it had, so those are taken away first.
 */
export function grantsOf(relation: string, kind: 'table' | 'sequence'): string {
  const grant = (columns: string): string =>
    `format('grant %s%s on ${kind} %s to %s%s', lower(g.privilege_type), ${columns}, ${relation}.oid::regclass,
      ${roleName('g.grantee')}, case when g.is_grantable then ' with grant option' end)`
  return `array(select distinct format('revoke all on ${kind} %s from %s', ${relation}.oid::regclass, ${roleName('g.grantee')})
      from pg_default_acl d, aclexplode(d.defaclacl) g
      where d.defaclobjtype = '${kind === 'table' ? 'r' : 'S'}' and g.grantee <> ${relation}.relowner)
    || array(select ${grant("''")} from aclexplode(${relation}.relacl) g where g.grantee <> ${relation}.relowner)
    || array(select ${grant("format(' (%I)', granted.attname)")}
      from pg_attribute granted, aclexplode(granted.attacl) g where granted.attrelid = ${relation}.oid)`
}

/** The options of the sequence `q` (`pg_sequence`), which serves the column `a` (`pg_attribute`). */
export const SEQUENCE_OPTIONS: string = `concat_ws(' ', format('increment %s minvalue %s start %s cache %s', q.seqincrement, q.seqmin, q.seqstart, q.seqcache),
  (select 'maxvalue ' || q.seqmax from pg_type y
    where y.oid = q.seqtypid and q.seqmax < 2::numeric ^ (8 * least(y.typlen, a.attlen) - 1) - 1),
  case when q.seqcycle then 'cycle' end)`
