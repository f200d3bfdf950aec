import { label } from '../../../catalog/lookup.js'
import { isParent } from '../../../catalog/partitions.js'
import { familyOf } from '../../../catalog/types.js'
import type { Edit } from '../../../changes/draft/reshape.js'
import type { OnlineStep } from '../../online.js'
import { dropGenerator } from '../alter-table.js'
import { alter, alterColumn, beside, dollarQuoted, syntax } from '../syntax.js'
import { executeEach, membersOf } from '../trees.js'
import { type Pair, pairsIn, type Shape } from './shape.js'
import { locking, RETIRED, renaming, retired, transaction } from './step.js'

const { quote, literal } = syntax

/**
 * At the cut-over: hands an old column's name and generator to its shadow. The column stays for now, as dropping
 * it would delete the files of its indexes. A sequence that is given up goes at once, so that no process can
 * draw from it after the counter that replaces it was seeded.
 */
export function replaceColumn({ draft }: Shape, pair: Pair): string[] {
  const { table, old, shadow } = pair
  return [
    ...copyDefault(pair, isParent(draft.catalog, table)),
    ...dropGenerator(syntax.table(table), old, { ...shadow, default: undefined }),
    ...moveGenerator(pair),
    moveNotNull(pair),
    nothingElseUses(pair),
    renaming('column', table, old.name, retired(old.name)),
    renaming('column', table, shadow.name, old.name),
  ]
}

/** From PostgreSQL 18 a column's `not null` is a constraint, whose name the shadow's takes. A child may have one more. */
function moveNotNull({ table, old, shadow }: Pair): string {
  const nameOf = (
    column: string,
  ): string => `(select conname from pg_constraint join pg_attribute on attrelid = conrelid and attnum = conkey[1]
    where conrelid = ${literal(syntax.table(table))}::regclass and contype = 'n' and attname = ${literal(column)})`
  return `do ${dollarQuoted(`declare
  is_constraint boolean := current_setting('server_version_num')::integer >= 180000;
  former text;
  own text;
  child regclass;
begin
  if is_constraint then
    former := ${nameOf(old.name)};
    own := ${nameOf(shadow.name)};
  end if;
  ${alterColumn(table, old.name, 'drop not null')};
  while is_constraint loop
    child := (select conrelid from pg_constraint join pg_attribute on attrelid = conrelid and attnum = conkey[1]
      where conrelid in (${membersOf(table)}) and contype = 'n' and coninhcount = 0 and attname = ${literal(old.name)} limit 1);
    exit when child is null;
    execute 'alter table ' || child || ${literal(` alter column ${quote(old.name)} drop not null`)};
  end loop;
  if former <> own then
    execute ${literal(alter(table, 'rename constraint '))} || format('%I to %I', own, former);
  end if;
end`)}`
}

export function dropOldColumns(shape: Shape, { before: table }: Edit): OnlineStep {
  const sql = pairsIn(shape, table).map(({ old }) =>
    alter(table, `drop column if exists ${quote(retired(old.name))}`),
  )
  const reason = `Drops the old columns of ${label(table)}.`
  return transaction('cleanup', reason, sql, locking('access exclusive', [table]))
}

function moveGenerator({ table, old, shadow }: Pair): string[] {
  const generator =
    shadow.generator && old.generator && 'sequence' in old.generator ? old.generator : undefined
  if (generator?.kind === 'identity') {
    const [sequence, former] = [syntax.table(generator.sequence), retired(generator.sequence.name)]
    const identity = `${generator.always ? 'always' : 'by default'} as identity (sequence name ${sequence} ${generator.options})`
    return [
      `alter sequence ${sequence} rename to ${quote(former)}`,
      alterColumn(table, shadow.name, `add generated ${identity}`),
      `select setval(${literal(sequence)}, last_value, is_called) from ${beside(generator.sequence, former)}`,
      alterColumn(table, old.name, 'drop identity'),
      ...generator.grants,
    ]
  }
  const grows = generator && familyOf(shadow) === 'integer'
  return [
    ...(old.sequences ?? []).map(
      (sequence) =>
        `alter sequence if exists ${sequence} owned by ${syntax.table(table)}.${quote(shadow.name)}`,
    ),
    ...(grows ? [`alter sequence ${syntax.table(generator.sequence)} as ${shadow.type}`] : []),
  ]
}

/** A child that was attached without the default stays without. */
function copyDefault({ table, old, shadow }: Pair, hasChildren: boolean): string[] {
  if (shadow.default === undefined) return []
  const action = `set default ${shadow.default}`
  if (!hasChildren) return [alterColumn(table, shadow.name, action)]
  return [
    executeEach(`select 'alter table only ' || attrelid::regclass || ${literal(` alter column ${quote(shadow.name)} ${action}`)}
    from pg_attribute where attrelid in (${membersOf(table)}) and attname = ${literal(old.name)} and atthasdef`),
  ]
}

/** Whatever was made on the old column after the plan would go with it, or watch a column that nobody writes. */
function nothingElseUses({ table, old }: Pair): string {
  const message = `Keywright: %s came after this change began, and would be lost with %s. Drop it, and make it again after the swap.`
  return `do ${dollarQuoted(`declare
  tree oid[] := array(${membersOf(table)});
  strays text := (select string_agg(distinct pg_describe_object(d.classid, d.objid, d.objsubid), ', ')
    from pg_depend d join pg_attribute a on a.attrelid = d.refobjid and a.attnum = d.refobjsubid
    where d.refclassid = 'pg_class'::regclass and d.refobjid = any (tree)
      and a.attname = ${literal(old.name)} and not exists (select from pg_class c
        where d.classid = 'pg_class'::regclass and c.oid = d.objid and (starts_with(c.relname, '${RETIRED}') or c.relispartition)));
  divided text := (select string_agg('the partition key of ' || objid::regclass, ', ')
    from pg_depend join pg_attribute on attrelid = objid and attnum = objsubid
    where classid = 'pg_class'::regclass and objid = any (tree) and deptype = 'i' and attname = ${literal(old.name)});
begin
  if coalesce(strays, divided) is not null then
    raise exception using message = format('${message}', coalesce(strays, divided), ${literal(label(table, old.name))});
  end if;
end`)}`
}
