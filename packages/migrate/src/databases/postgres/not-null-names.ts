// From PostgreSQL 18 `not null` is a constraint with a name. Retyping a column adds it again to the parent, which passes
// its name on, and then to each child that declared it too. PostgreSQL fails there if the child had another name.
// An inherited constraint cannot be renamed, so the link to the parent is undone for a moment.
import type { TableName } from '@keywright/sql/internal'
import { treeOids } from './catalog-sql.js'
import { dollarQuoted, syntax } from './syntax.js'
import { membersOf, regclass } from './trees.js'

/** Gives a column's `not null` its parent's name in each child that declares it too. Earlier servers have nothing to do. */
export function alignNotNull(table: TableName, column: string): string {
  const constraints = `select conrelid::regclass as owner, conname, conislocal, relkind, relispartition, relpartbound,
      (select count(*) from (${treeOids('conrelid')}) as below) as tree_size
    from pg_constraint join pg_attribute on attrelid = conrelid and attnum = conkey[1] join pg_class c on c.oid = conrelid
    where contype = 'n' and not connoinherit and attname = ${syntax.literal(column)} and conrelid in (${membersOf(table)})`
  return `do ${dollarQuoted(`declare
  wanted name := (select conname from (${constraints}) as found where owner = ${regclass(table)});
  child record;
  parents regclass[] := '{}';
  parent regclass;
begin
  if not exists (select from (${constraints}) as found where conislocal and conname <> wanted) then return; end if;
  for child in ${constraints} order by tree_size desc
  loop
    if child.relispartition and child.conislocal then
      parent := (select inhparent from pg_inherits where inhrelid = child.owner);
      execute format('alter table %1$s detach partition %2$s; alter table %1$s attach partition %2$s %3$s',
        parent, child.owner, pg_get_expr(child.relpartbound, child.owner));
    elsif child.relkind = 'r' and child.tree_size > 1 then
      execute format('alter table %s alter constraint %I no inherit', child.owner, child.conname);
      parents := child.owner || parents;
    end if;
  end loop;
  for child in select conrelid::regclass as owner, conname from pg_constraint join pg_attribute on attrelid = conrelid and attnum = conkey[1]
    where contype = 'n' and attname = ${syntax.literal(column)} and conname <> wanted
      and conrelid in (select inhrelid from pg_inherits where inhparent = any (parents))
  loop
    execute format('alter table %s rename constraint %I to %I', child.owner, child.conname, wanted);
  end loop;
  foreach parent in array parents loop
    execute format('alter table %s alter constraint %I inherit', parent, wanted);
  end loop;
end`)}`
}
