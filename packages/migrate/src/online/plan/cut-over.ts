import { label } from '../../catalog/lookup.js'
import { familyOf } from '../../catalog/types.js'
import { fitName } from '../../engine/standard.js'
import { columnOf, type Edit } from '../../plan/reshape.js'
import { dropGenerator } from '../../postgres/alter-table.js'
import { dollarQuoted, syntax } from '../../postgres/syntax.js'
import { type Locks, type OnlineStep, WORK } from '../model.js'
import { dropTriggers } from './expand.js'
import { columnFacts } from './facts.js'
import { constantOf } from './filling.js'
import { mapTable } from './maps.js'
import { becomingRequired, type Mirror } from './mirrors.js'
import { forgetOldKeys, HASH_JOINS } from './old-key-map.js'
import { addedIn, type Pair, pairsIn, type Shape } from './shape.js'
import { alter, beside, locking, transaction } from './step.js'

const { quote, literal } = syntax

export const DROP_WORK = `drop schema if exists ${WORK} cascade`

/**
 * Any change to a schema makes every connection plan anew. Otherwise a PL/pgSQL function that has read `new.id`
 * would go on expecting its old type, and fail.
 */
const FORGET_PLANS = `revoke all on schema ${WORK} from public`

function allLocks({ edits }: Shape, mirrors: readonly Mirror[]): Locks {
  return locking('access exclusive', [
    ...edits.map(({ before }) => before),
    ...mirrors.flatMap(({ tables }) => tables),
  ])
}

/** Foreign keys rest on indexes, so they go first and come last. */
function ordered(mirrors: readonly Mirror[]): Mirror[] {
  const isKey = ({ kind }: Mirror): number => Number(kind === 'foreign key')
  return mirrors.toSorted((a, b) => isKey(a) - isKey(b))
}

/**
 * Changes only the catalog. Each shadow first takes its old column's name, so that views and policies can be
 * restored from their own text; they then follow it through `renames`.
 */
export function cutOver(shape: Shape, mirrors: readonly Mirror[], renames: readonly string[]): OnlineStep {
  const { change, draft, edits } = shape
  const seeds = change.kind === 'adopt' ? draft.up : { record: [], closing: [] }
  const swap = [
    ...dropTriggers(shape),
    ...ordered(mirrors)
      .toReversed()
      .flatMap(({ retire }) => retire),
    ...seeds.record.flatMap(({ sql }) => sql),
    ...edits.flatMap((edit) => settleColumns(shape, edit)),
    ...ordered(mirrors).flatMap(({ promote }) => promote),
    ...seeds.closing.flatMap(({ sql }) => sql),
    FORGET_PLANS,
  ]
  const reason = 'Cuts over: drops the triggers and the old shape, and puts the new one in its place.'
  return {
    ...transaction('cut-over', reason, [...swap, ...renames], allLocks(shape, mirrors)),
    action: { kind: 'cut-over', restoreAt: swap.length },
  }
}

function settleColumns(shape: Shape, edit: Edit): string[] {
  const table = edit.before
  const pairs = pairsIn(shape, table)
  const column = (name: string, action: string): string =>
    alter(table, `alter column ${quote(name)} ${action}`)
  return [
    ...becomingRequired(shape, edit).map((name) => column(name, 'set not null')),
    ...addedIn(edit).flatMap((added) =>
      constantOf(edit, added) === undefined ? [] : column(added.name, 'drop default'),
    ),
    ...table.columns
      .filter((old) => !pairs.some((pair) => pair.old === old))
      .flatMap((old) => dropGenerator(syntax.table(table), old, columnOf(edit.after, old.name) ?? old)),
    ...pairs.flatMap((pair) => [
      ...moveGenerator(shape, pair),
      nothingElseUses(pair),
      alter(table, `drop column ${quote(pair.old.name)}`),
      alter(table, `rename column ${quote(pair.shadow.name)} to ${quote(pair.old.name)}`),
    ]),
  ]
}

function moveGenerator({ facts }: Shape, { table, old, shadow }: Pair): string[] {
  const column = (action: string): string => alter(table, `alter column ${quote(shadow.name)} ${action}`)
  const generator = old.generator && 'sequence' in old.generator ? old.generator : undefined
  if (generator?.kind === 'identity' && shadow.generator) {
    const [sequence, retired] = [
      syntax.table(generator.sequence),
      fitName(`${WORK}_${generator.sequence.name}`),
    ]
    return [
      `alter sequence ${sequence} rename to ${quote(retired)}`,
      column(
        `add generated ${generator.always ? 'always' : 'by default'} as identity (sequence name ${sequence} ${generator.options})`,
      ),
      `select setval(${literal(sequence)}, last_value, is_called) from ${beside(generator.sequence, retired)}`,
      ...generator.grants,
    ]
  }
  // A sequence goes with the column that owns it, which is right only for a generator that is given up.
  const owned = generator?.owned && !shadow.generator ? [] : columnFacts(facts, table, old.name).sequences
  const grows = generator && shadow.generator && familyOf(shadow) === 'integer'
  return [
    ...owned.map(
      (sequence) => `alter sequence ${sequence} owned by ${syntax.table(table)}.${quote(shadow.name)}`,
    ),
    ...(grows ? [`alter sequence ${syntax.table(generator.sequence)} as ${shadow.type}`] : []),
    ...(shadow.default === undefined ? [] : [column(`set default ${shadow.default}`)]),
  ]
}

/** `drop column` would silently take along an index or a constraint that was made after the plan. */
function nothingElseUses({ table, old }: Pair): string {
  const message = `Keywright: %s came after this change began, and would be lost with %s. Drop it, and make it again after the cut-over.`
  return `do ${dollarQuoted(`declare
  strays text := (select string_agg(distinct pg_describe_object(d.classid, d.objid, 0), ', ')
    from pg_depend d join pg_attribute a on a.attrelid = d.refobjid and a.attnum = d.refobjsubid
    where d.refclassid = 'pg_class'::regclass and d.refobjid = ${literal(syntax.table(table))}::regclass
      and a.attname = ${literal(old.name)} and case d.classid
        when 'pg_class'::regclass then exists (select from pg_index where indexrelid = d.objid)
        when 'pg_constraint'::regclass then exists (select from pg_constraint where oid = d.objid and contype <> 'n')
        else d.classid = 'pg_statistic_ext'::regclass end);
begin
  if strays is not null then
    raise exception using message = format('${message}', strays, ${literal(label(table, old.name))});
  end if;
end`)}`
}

/** One transaction, as a writer of the new shape must fail from the moment that its triggers are gone. */
export function abortSteps(shape: Shape, mirrors: readonly Mirror[]): OnlineStep[] {
  const remove = [
    ...dropTriggers(shape),
    ...ordered(mirrors)
      .toReversed()
      .flatMap(({ abort }) => abort),
  ]
  const forget = (shape.change.kind === 'add-key' ? [] : shape.maps).map(
    (map) =>
      `do ${dollarQuoted(`begin if to_regclass('${mapTable(map)}') is not null then ${forgetOldKeys(map, mapTable(map))}; end if; end`)}`,
  )
  return [
    transaction(
      'cleanup',
      'Drops the triggers, and the new columns with their indexes and constraints.',
      remove,
      allLocks(shape, mirrors),
    ),
    transaction(
      'cleanup',
      'Forgets the new keys, and drops the work tables.',
      [HASH_JOINS, ...forget, DROP_WORK],
      'row locks',
    ),
  ]
}
