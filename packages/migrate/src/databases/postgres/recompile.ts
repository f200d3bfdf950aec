import { columnOf } from '../../catalog/lookup.js'
import type { Edit } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import { dollarQuoted } from './syntax.js'
import { membersOf } from './trees.js'

/**
 * An open connection keeps each PL/pgSQL routine compiled for the old types, and fails in it, until the routine's
 * row in the catalog changes. Stating its security anew does that, and nothing else. Only its owner may.
 */
export function recompileRoutines(edits: readonly Edit[]): Step {
  const retyped = edits
    .filter(({ before, after }) =>
      before.columns.some(({ name, type }) => columnOf(after, name)?.type !== type),
    )
    .map(({ before }) => before)
  const tables = membersOf(...retyped.filter(({ isPartition }) => !isPartition))
  const body = `declare
  statement text;
begin
  for statement in
    select format('alter routine %s security %s', p.oid::regprocedure, case when p.prosecdef then 'definer' else 'invoker' end)
    from pg_proc p join pg_language l on l.oid = p.prolang and l.lanname = 'plpgsql'
    where not pg_is_other_temp_schema(p.pronamespace)
      and not exists (select from pg_depend where classid = 'pg_proc'::regclass and objid = p.oid and deptype = 'e')
      and exists (select from pg_class c where c.oid in (${tables}) and (strpos(lower(p.prosrc), lower(c.relname)) > 0
        or p.oid in (select tgfoid from pg_trigger where tgrelid = c.oid)))
  loop
    begin
      execute statement;
    exception when insufficient_privilege then
      raise warning 'Keywright: reconnect the application, as this was not allowed: %', statement;
    end;
  end loop;
end`
  const reason =
    'Makes open connections recompile the PL/pgSQL routines that use these tables, without altering them.'
  return { kind: 'schema', reason, lock: 'none', sql: retyped.length > 0 ? [`do ${dollarQuoted(body)}`] : [] }
}
