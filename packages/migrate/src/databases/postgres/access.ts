// Default privileges can give a new table to everybody: to PUBLIC, or to the roles under which a data API serves the
// internet. Whoever writes a counter causes duplicate keys, and whoever writes the journal chooses the SQL that
// `finish` runs. Roles differ between databases, so these statements look them up where they run.
import { journalTable, ownTables, privilegesNeeded, type TableName } from '@keywright/sql/internal'
import { CLOSES_TABLES, type OwnTableAccess } from '../../catalog/access.js'
import { roleName } from './catalog-sql.js'
import { hideOldKeys, OLD_KEYS_EXPOSED } from './old-key-policy.js'
import { dollarQuoted, syntax } from './syntax.js'

const { quote, literal } = syntax

/** The role with which PostgREST logs in, and from which it switches to that of each request. */
const API_LOGIN = "'authenticator'"

/** The roles of Supabase, Neon and PostgREST. One that bypasses row security serves the application's own server. */
const API_ROLES = `select oid from pg_roles where not rolsuper and not rolbypassrls
      and (rolname in ('anon', 'anonymous', 'authenticated', 'web_anon', ${API_LOGIN}) or not rolcanlogin and oid in
        (select roleid from pg_auth_members where member = to_regrole(${API_LOGIN})))`

/** Whether a grant to this role reaches everybody. PUBLIC is the role 0. */
function isOpen(role: string): string {
  return `(${role} = 0 or exists (select from (${API_ROLES}) as api where pg_has_role(api.oid, nullif(${role}, 0), 'usage')))`
}

const OWN_TABLES = `select * from pg_class where relnamespace = to_regnamespace(quote_ident(current_schema()))
      and relname in (${ownTables.map(({ name }) => literal(name)).join(', ')})`

/** The grants that must go, on whole tables and on columns. */
const EXCESS = `select distinct t.oid::regclass as name, g.grantee, ${isOpen('g.grantee')} as is_open
    from (${OWN_TABLES}) as t,
      lateral (select t.relacl union all select attacl from pg_attribute where attrelid = t.oid) as lists (acl), aclexplode(acl) g
    where g.grantee <> t.relowner`

const OPEN_GRANTS = `select * from (${EXCESS}) as grants where is_open`
const JOURNAL_WRITERS = `${EXCESS} and t.relname = '${journalTable.name}' and g.privilege_type <> 'SELECT'`

export const access: OwnTableAccess = {
  grant,
  privacy: {
    close: closeTables,
    exposedTables: `select format('%s may use %s', ${roleName('grantee')}, string_agg(name::text, ', ' order by name::text)) as found
      from (${OPEN_GRANTS}) as open_grants group by grantee
      union all select format('%s may write the journal', ${roleName('grantee')}) from (${JOURNAL_WRITERS}) as writers where not is_open`,
    exposedOldKeys: OLD_KEYS_EXPOSED,
  },
}

function grant(role: string): string[] {
  const named = `select from pg_roles r where rolname = ${literal(role)}`
  const useSchema = `begin
  if not has_schema_privilege(${literal(role)}, current_schema(), 'usage') then
    execute format('grant usage on schema %I to %I', current_schema(), ${literal(role)});
  end if;
end`
  return [
    syntax.guard(
      `select where not exists (${named})`,
      `Keywright: this server has no role "${role}". Create it, or give --grant the role of the application.`,
    ),
    syntax.guard(
      `${named} and ${isOpen('r.oid')}`,
      `Keywright: a data API lets its callers act as "${role}". Give --grant a role that only the application has.`,
    ),
    `do ${dollarQuoted(useSchema)}`,
    ...ownTables.flatMap((table) => {
      const privileges = privilegesNeeded(table)
      return privileges ? `grant ${privileges} on ${table.name} to ${quote(role)}` : []
    }),
    `do ${dollarQuoted(`begin\n  ${hideOldKeys([])}\nend`)}`,
  ]
}

/** An application may have used the tables through a grant that goes. It then gets one of its own. */
export function closeTables(rekeyed: readonly TableName[]): string {
  const body = `-- ${CLOSES_TABLES}
declare
  found_grant record;
  kept record;
begin
  for found_grant in ${OPEN_GRANTS}
  loop
    for kept in select r.rolname, privilege from pg_roles r, unnest(array['select', 'insert', 'update']) as privilege
      where (r.rolcanlogin or r.oid in (select roleid from pg_auth_members))
        and not r.rolsuper and not starts_with(r.rolname, 'pg_') and not ${isOpen('r.oid')}
        and has_database_privilege(r.oid, current_database(), 'connect')
        and (found_grant.grantee = 0 or pg_has_role(r.oid, nullif(found_grant.grantee, 0), 'usage'))
        and has_table_privilege(r.oid, found_grant.name, privilege)
    loop
      execute format('grant %s on %s to %I', kept.privilege, found_grant.name, kept.rolname);
    end loop;
    execute format('revoke all on %s from %s cascade', found_grant.name, ${roleName('found_grant.grantee')});
  end loop;
  for found_grant in ${JOURNAL_WRITERS}
  loop
    for kept in select distinct privilege_type from pg_class, aclexplode(relacl || acldefault('r', relowner))
      where oid = found_grant.name and privilege_type <> 'SELECT'
    loop
      execute format('revoke %s on %s from %s cascade', kept.privilege_type, found_grant.name, ${roleName('found_grant.grantee')});
    end loop;
  end loop;
  ${hideOldKeys(rekeyed)}
end`
  return `do ${dollarQuoted(body)}`
}

/** Takes back all that default privileges have given others on a schema and its tables. */
export function closeSchema(name: string): string {
  const schema = `${literal(name)}::regnamespace`
  const body = `declare
  grantee text;
begin
  for grantee in
    select ${roleName('g.grantee')} from pg_namespace, aclexplode(nspacl) g where oid = ${schema} and g.grantee <> nspowner
    union select ${roleName('g.grantee')} from pg_class, aclexplode(relacl) g where relnamespace = ${schema} and g.grantee <> relowner
  loop
    execute format('revoke all on schema %I from %s', ${literal(name)}, grantee);
    execute format('revoke all on all tables in schema %I from %s', ${literal(name)}, grantee);
  end loop;
end`
  return `do ${dollarQuoted(body)}`
}
