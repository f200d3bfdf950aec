// All key maps share one table, so a role that reads its own maps could read the old keys of any table. Row security
// hides those. It is switched on only once there is something to hide, as it also stops a `pg_dump` by anyone but the owner.
import { keyMapTable, REKEY_PREFIX, type TableName } from '@keywright/sql/internal'
import { label } from '../../catalog/lookup.js'
import { WORK } from '../online.js'
import { dollarQuoted, syntax } from './syntax.js'

const { literal } = syntax
const MAPS = keyMapTable.name
const POLICY = 'keywright_old_keys'
const SHOWS_ROW = 'keywright_shows_row'

/** The name of the key map of the table `c`. It has the table's schema, unless that is the one of `maps`. */
const MAP_NAME = `'${REKEY_PREFIX}' || case when c.relnamespace = maps.relnamespace then ''
        else (select nspname || '.' from pg_catalog.pg_namespace where oid = c.relnamespace) end || c.relname`

const IS_HIDING = `maps.relrowsecurity and exists (select from pg_policy where polrelid = maps.oid and polname = '${POLICY}')`

/** Selects a clause on each role that can read old keys of a table, but not all its rows. `upcoming` are further maps. */
function exposed(upcoming: readonly string[]): string {
  return `select format('%I may read the old keys of %s', r.rolname, c.oid::regclass) as found
    from pg_class maps, pg_class c, pg_roles r
    where maps.oid = '${MAPS}'::regclass and not (${IS_HIDING}) and c.relkind in ('r', 'p')
      and (${MAP_NAME} = any (array[${upcoming.map(literal).join(', ')}]::text[])
        or exists (select from ${MAPS} where map = (${MAP_NAME}) collate "C" offset 0))
      and r.oid in (select grantee from aclexplode(maps.relacl) where privilege_type = 'SELECT' and grantee <> maps.relowner)
      and not r.rolsuper and not r.rolbypassrls
      and (c.relrowsecurity or not has_any_column_privilege(r.oid, c.oid, 'select'))`
}

export const OLD_KEYS_EXPOSED: string = exposed([])

const TABLE_GONE = `Keywright: the table of the key map %1$s was renamed or dropped, so nothing says who may read its old keys. As the owner, give the map the table's new name: update ${MAPS} set map = '${REKEY_PREFIX}<table>' where map = %1$L`

/**
 * Whether the caller can read the row that a mapping leads to. It runs with the caller's rights, so that the table's
 * own policies decide. Until an online change has cut over, the row is found under its old key.
 */
const SHOWS_ROW_BODY = `declare
  source regclass;
  key record;
  is_shown boolean;
begin
  select c.oid into source from pg_catalog.pg_class maps, pg_catalog.pg_class c
    where maps.oid = key_maps and c.relkind in ('r', 'p') and ${MAP_NAME} = map
      and c.relname = any (array[substr(map, ${REKEY_PREFIX.length + 1}), substr(map, strpos(map, '.') + 1)]::name[]);
  -- Hiding them in silence would look like keys that never existed.
  if source is null then raise insufficient_privilege using message = format(${literal(TABLE_GONE)}, map); end if;
  if not has_any_column_privilege(source, 'select') then return false; end if;
  if not row_security_active(source) then return true; end if;
  for key in select attname, value
    from pg_catalog.pg_index join pg_catalog.pg_attribute on attrelid = indrelid and attnum = any (indkey),
      unnest(array[new_key, case when to_regnamespace('${WORK}') is not null then old_key end]) as value
    where indrelid = source and indisprimary and value is not null
  loop
    begin
      execute format('select exists (select from %s where %I = %L)', source, key.attname, key.value) into is_shown;
      if is_shown then return true; end if;
    exception when data_exception or insufficient_privilege then null;
    end;
  end loop;
  return false;
end`

/** PL/pgSQL that hides old keys if any are exposed, or will be once those of `rekeyed` are recorded. */
export function hideOldKeys(rekeyed: readonly TableName[]): string {
  const upcoming = rekeyed.map((table) => REKEY_PREFIX + label(table))
  return `if exists (${exposed(upcoming)}) then
    create or replace function ${SHOWS_ROW}(key_maps regclass, map text, old_key text, new_key text) returns boolean
    language plpgsql stable set search_path from current as ${dollarQuoted(SHOWS_ROW_BODY)};
    grant execute on function ${SHOWS_ROW} to public;
    drop policy if exists ${POLICY} on ${MAPS};
    create policy ${POLICY} on ${MAPS}
      using (not starts_with(map, '${REKEY_PREFIX}') or ${SHOWS_ROW}('${MAPS}', map, external_id, internal_key));
    alter table ${MAPS} enable row level security;
  end if;`
}
