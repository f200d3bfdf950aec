// Partitions come and go while an online change runs. One that is added gets the new columns and the triggers from
// PostgreSQL. One that is detached takes the new columns along, and would keep its old keys for good. So each parent
// gets a check that does nothing but mark the tables of its tree, and `finish` refuses while a marked table is outside.
import { label, labels } from '../../../catalog/lookup.js'
import type { Table } from '../../../catalog/model.js'
import { descendantsOf, isParent, parentsOf } from '../../../catalog/partitions.js'
import type { Edit } from '../../../changes/draft/reshape.js'
import { type OnlineStep, WORK } from '../../online.js'
import { alter, dollarQuoted, syntax } from '../syntax.js'
import { detachedSincePlan, membersOf } from '../trees.js'
import { newColumnsIn, type Shape } from './shape.js'
import { locking, transaction } from './step.js'

const { quote, literal } = syntax

/** The setting in which `finish` keeps the partitions that it goes on to check. */
const CHECKED = "'keywright.checked_partitions'"

interface MarkedTree {
  readonly edit: Edit
  readonly mark: string
}

function treesOf({ draft: { catalog }, edits }: Shape): MarkedTree[] {
  const isEdited = (table: Table): boolean => edits.some(({ before }) => before === table)
  return edits
    .filter(({ before }) => isParent(catalog, before) && !parentsOf(catalog, before).some(isEdited))
    .map((edit, at) => ({ edit, mark: `${WORK}_member_${at + 1}` }))
}

/** A table's own rows as SQL: those of its partitions, but not those of the tables that inherit from it. */
export function ownRows({ draft }: Shape, table: Table): string {
  const hasHeirs = !table.partitionKey && isParent(draft.catalog, table)
  return `${hasHeirs ? 'only ' : ''}${syntax.table(table)}`
}

export function markTrees(shape: Shape): OnlineStep[] {
  return treesOf(shape).map(({ edit: { before: table }, mark }) => {
    const message = `Keywright: a table has been detached from ${label(table)} since the plan was made. Run "keywright abort", and start again.`
    const sql = [
      syntax.guard(detachedSincePlan(shape.draft.catalog, table), message),
      alter(table, `add constraint ${mark} check (true) not valid`),
    ]
    const reason = `Marks the tables under ${label(table)}, to notice one that is detached.`
    return transaction('expand', reason, sql, locking('access exclusive', [table]))
  })
}

/** A query for the marked tables, as `marked`, that are not below another marked one. */
function marked({ mark }: MarkedTree): string {
  return `select conrelid::regclass as marked from pg_constraint where conname = '${mark}' and coninhcount = 0`
}

function detached(tree: MarkedTree): string {
  return `${marked(tree)} and conrelid not in (${membersOf(tree.edit.before)})`
}

/** Fails with `message` if `query` finds tables. They take the place of its `%`. */
function refuseTables(query: string, message: string): string {
  const [start = '', end = ''] = message.split(/%(.*)/s)
  return `do ${dollarQuoted(`declare
  tables text := (select string_agg(name::text, ', ') from (${query}) as found (name));
begin
  if tables is not null then raise exception using message = ${literal(start)} || tables || ${literal(end)}; end if;
end`)}`
}

function noneDetached(shape: Shape, tree: MarkedTree): string {
  const table = tree.edit.before
  const drops = [`drop constraint ${tree.mark}`, ...dropsOfNewColumns(shape, tree)].join(', ')
  return refuseTables(
    `${detached(tree)} union select inhrelid::regclass from pg_inherits where inhdetachpending and inhrelid in (${membersOf(table)})`,
    `Keywright: % left ${label(table)} during this change, or was made like it, and would keep the old keys. Attach it or drop it. To let it keep them, drop its foreign keys to the changing tables, and run: alter table <name> ${drops}.`,
  )
}

function dropsOfNewColumns(shape: Shape, { edit }: MarkedTree): string[] {
  return newColumnsIn(shape, edit).map(({ name }) => `drop column if exists ${quote(name)}`)
}

/** A table that inherits gets no trigger and no index from its parent, so one that came later has not been kept in step. */
function noNewHeirs({ draft, edits }: Shape): string[] {
  const plain = edits.map(({ before }) => before).filter(({ partitionKey }) => !partitionKey)
  if (plain.length === 0) return []
  const planned = plain.flatMap((table) => [table, ...descendantsOf(draft.catalog, table)])
  const names = planned.map((table) => literal(syntax.table(table))).join(', ')
  return [
    refuseTables(
      `select member::regclass from (${membersOf(...plain)}) as members where member <> all (array[${names}]::regclass[])`,
      'Keywright: % began to inherit from a changing table during this change, and lacks the new values. Run "keywright abort", and start again.',
    ),
  ]
}

/** Each tie between a child and its parent. Detaching and attaching a table again makes another. */
function ties(trees: readonly MarkedTree[]): string {
  const members = membersOf(...trees.map(({ edit }) => edit.before))
  return `array(select inhrelid || ':' || xmin from pg_inherits where inhrelid in (${members}))`
}

/** The first step of `finish`. The steps after it see every partition that it notes. */
export function noteTrees(shape: Shape): OnlineStep[] {
  const trees = treesOf(shape)
  if (trees.length === 0) return []
  const sql = [
    ...trees.map((tree) => noneDetached(shape, tree)),
    ...noNewHeirs(shape),
    `select set_config(${CHECKED}, ${ties(trees)}::text, false)`,
  ]
  const reason = `Checks that no table has been detached from ${labels(trees.map(({ edit }) => edit.before))}.`
  return [{ ...transaction('cut-over', reason, sql, 'none'), kind: 'guard' }]
}

/** At the cut-over, once no table can join or leave. A table that was attached a moment ago may hold rows that nothing has compared. */
export function sameTrees(shape: Shape): string[] {
  const trees = treesOf(shape)
  const attached = syntax.guard(
    `select where not ${ties(trees)} <@ current_setting(${CHECKED})::text[]`,
    'Keywright: a partition was added while "keywright finish" was checking the rows.',
  )
  return [
    ...trees.map((tree) => noneDetached(shape, tree)),
    ...noNewHeirs(shape),
    ...(trees.length > 0 ? [attached] : []),
  ]
}

/** A child that has the mark by itself too is reached once its parent has lost it. */
export function unmarkTrees(shape: Shape): string[] {
  return treesOf(shape).map(
    (tree) =>
      `do ${dollarQuoted(`declare
  next regclass;
begin
  loop
    next := (${marked(tree)} limit 1);
    exit when next is null;
    execute format('alter table %s drop constraint ${tree.mark}', next);
  end loop;
end`)}`,
  )
}

/** For `abort`: takes from the detached tables what the change gave them. Its indexes go with their mirrors. */
export function clearDetached(shape: Shape): string[] {
  return treesOf(shape).map((tree) => {
    const drops = dropsOfNewColumns(shape, tree).map(
      (drop) => `execute 'alter table ' || next || ${literal(` ${drop}`)};`,
    )
    return `do ${dollarQuoted(`declare
  next regclass;
  copy name;
begin
  for next in ${detached(tree)} loop
    for copy in select conname from pg_constraint where conrelid = next and contype <> 'n' and starts_with(conname, '${WORK}_') loop
      execute format('alter table %s drop constraint if exists %I', next, copy);
    end loop;
    ${drops.join('\n    ')}
  end loop;
end`)}`
  })
}

/** Statements on a partition that the plan names. It may have been dropped or detached since. */
export function whilePartition(table: Table, statements: readonly string[]): string[] {
  if (!table.isPartition || statements.length === 0) return [...statements]
  const isPartition = `(select relispartition from pg_class where oid = to_regclass(${literal(syntax.table(table))}))`
  return [onlyIf(isPartition, statements)]
}

export function onlyIf(condition: string, statements: readonly string[]): string {
  const body = statements.map((sql) => `  execute ${dollarQuoted(sql)};\n`).join('')
  return `do ${dollarQuoted(`begin if ${condition} then\n${body}end if; end`)}`
}
