// A column cannot change while a view, policy, trigger or rule uses it, so these are dropped and made again.
// A migration may run on another database than it was planned on, where they have other definitions and grants.
// So its SQL holds none of them: it reads them where it runs, and keeps them in a setting meanwhile.
import { createHash } from 'node:crypto'
import { dependentLabel } from '../../catalog/lookup.js'
import type { Dependent, Table } from '../../catalog/model.js'
import { disturbed, type Edit, keyChanges, missingFrom } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import { schemaStep } from './alter-table.js'
import { DEFINITIONS, EDGES } from './dependents.js'
import { dollarQuoted, syntax } from './syntax.js'
import { membersOf, regclass } from './trees.js'

const { literal } = syntax

export type Rebuildable = Dependent & { readonly rebuild: NonNullable<Dependent['rebuild']> }

/** The steps before and after the tables are altered. */
interface SetAside {
  readonly drop: readonly Step[]
  readonly restore: readonly Step[]
}

const SETTING = "'keywright.set_aside'"
/** Views can be made to use each other in a circle. Dropping those fails. */
const DEEPEST = 100

/** For SQL that runs on the very database that it was planned on. */
export function setAsideAsPlanned(planned: readonly Rebuildable[]): SetAside {
  return {
    drop: planned
      .toReversed()
      .map((each) =>
        schemaStep(`Drops the ${dependentLabel(each)} for the time of the change.`, [each.rebuild.drop]),
      ),
    restore: planned.map((each) => schemaStep(`Restores the ${dependentLabel(each)}.`, each.rebuild.create)),
  }
}

/** If the plan saw nothing in the way, PostgreSQL itself stops the change at whatever is. */
export function setAsideAsFound(planned: readonly Dependent[], edits: readonly Edit[]): SetAside {
  if (planned.length === 0) return { drop: [], restore: [] }
  const names = planned.map((each) => `the ${dependentLabel(each)}`).join(', ')
  return {
    drop: [
      schemaStep(`Drops what uses the changing columns, for the time of the change: ${names}.`, [
        dropFound(planned, edits),
      ]),
    ],
    restore: [schemaStep('Creates the views and the like again, as this database had them.', [RESTORE])],
  }
}

const RESTORE = `do ${dollarQuoted(`declare
  statement text;
begin
  foreach statement in array current_setting(${SETTING})::text[] loop
    execute statement;
  end loop;
  perform set_config(${SETTING}, '', false);
end`)}`

function dropFound(planned: readonly Dependent[], edits: readonly Edit[]): string {
  const cannotRestore =
    'Keywright: the % uses a column that changes, and cannot be reproduced. Drop it first, and make it again afterwards.'
  return `do ${dollarQuoted(`declare
  dependent record;
  statement text;
  drops text[] := '{}';
  creates text[] := '{}';
begin
  set local jit = off;
  for dependent in ${inTheWay(edits)}
  loop
    if dependent.drop is null then
      raise exception ${literal(cannotRestore)}, dependent.label;
    end if;${stopAtOldValues(planned, edits)}
    drops := dependent.drop || drops;
    creates := creates || array_remove(dependent.make, null);
  end loop;
  set local jit to default;
  perform set_config(${SETTING}, creates::text, false);
  foreach statement in array drops loop
    execute statement;
  end loop;
end`)}`
}

const named = (table: Table, { name }: { name: string }): string =>
  `(${regclass(table)}::oid, ${literal(name)})`
const isAmong = (value: string, list: readonly string[]): string =>
  list.length > 0 ? `${value} in (${list.join(', ')})` : 'false'

/** The query for all that rests on the changing columns and primary keys, each after what it is built on. */
function inTheWay(edits: readonly Edit[]): string {
  const columns = edits.flatMap((edit) => {
    const names = disturbed(edit).flatMap(({ name, inherited }) => (inherited ? [] : literal(name)))
    return names.length > 0
      ? `(attrelid in (${membersOf(edit.before)}) and attname in (${names.join(', ')}))`
      : []
  })
  const keyed = edits.filter(keyChanges).map(({ before }) => before)
  // The change drops these itself.
  const leaving = edits.flatMap(({ before, after }) =>
    missingFrom(before.triggers, after.triggers).map((trigger) => named(before, trigger)),
  )
  return `with recursive edges as (${EDGES}
  ), known as (${DEFINITIONS}
  ), blocking (class, object, depth) as (
    select class, object, 1 from edges join pg_attribute on attrelid = relation and attnum = number
    where ${columns.join(' or ') || 'false'}
    union
    select 'pg_class'::regclass::oid, r.ev_class, 1 from pg_constraint k
    join pg_depend d on d.refclassid = 'pg_constraint'::regclass and d.refobjid = k.oid
    join pg_rewrite r on d.classid = 'pg_rewrite'::regclass and r.oid = d.objid and r.rulename = '_RETURN'
    where k.contype = 'p' and k.conrelid in (${membersOf(...keyed)})
    union
    select edges.class, edges.object, depth + 1 from blocking join edges on on_view and relation = blocking.object
    where blocking.class = 'pg_class'::regclass and depth < ${DEEPEST}
  )
  select pg_describe_object(class, object, 0) as label, known.text, known.drop, known.make
  from (select class, object, max(depth) as depth from blocking group by class, object) as deepest
  left join known using (class, object)
  where not exists (select from pg_trigger where class = 'pg_trigger'::regclass and oid = object
    and ${isAmong('(tgrelid, tgname::text)', leaving)})
  order by depth, known.kind, known.name`
}

/** The plan has searched the definitions that it saw for conditions such as `id = 1`. This searches any other. */
function stopAtOldValues(planned: readonly Dependent[], edits: readonly Edit[]): string {
  const rewritten = new Set(edits.flatMap(({ values }) => [...values.keys()]))
  if (rewritten.size === 0) return ''
  const names = [...rewritten].map((name) => name.replace(/[^\p{L}\d_]/gu, '\\$&')).join('|')
  const column = String.raw`\m(${names})"?\)?(::[a-z ]+)?`
  const constant = String.raw`((ANY|ALL) \(+(ARRAY\[)?)?\(?['0-9]`
  const comparison = `${column} (=|<>|[<>]=?) ${constant}`
  const seen = planned.map(({ text }) => literal(createHash('sha256').update(text).digest('hex')))
  const problem =
    'Keywright: the % compares a column whose values change with a constant. Drop it first, and make it again afterwards.'
  return `
    if dependent.text ~ ${literal(comparison)}
      and encode(sha256(convert_to(dependent.text, 'UTF8')), 'hex') not in (${seen.join(', ')}) then
      raise exception ${literal(problem)}, dependent.label;
    end if;`
}
