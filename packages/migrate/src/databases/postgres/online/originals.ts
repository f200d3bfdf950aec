// A change may stay ready for days. The cut-over puts copies in the place of the schema as it was planned, so it
// first makes sure that nobody has changed the originals since.
import type { TableName } from '@keywright/sql/internal'
import { label, tableAt } from '../../../catalog/lookup.js'
import type { Table } from '../../../catalog/model.js'
import { SEQUENCE_OPTIONS } from '../catalog-sql.js'
import { beside, syntax } from '../syntax.js'
import { regclass } from '../trees.js'
import { onlyIf, whilePartition } from './children.js'
import { type Pair, pairsIn, type Shape } from './shape.js'

const { literal } = syntax

export interface Part {
  readonly kind: 'index' | 'constraint'
  readonly table: TableName
  readonly name: string
}

export interface Original extends Part {
  readonly definition: string
  /** Its copy, which may be dropped together with it. Without one, it must stay. */
  readonly copy?: string | undefined
  readonly replicaIdentity?: boolean
}

/** SQL for a part's definition, which is null once it is gone. */
function definitionOf({ kind, table, name }: Part): string {
  return kind === 'index'
    ? `(select concat(pg_get_indexdef(indexrelid), case when not indimmediate then ' deferrable' end)
      from pg_index where indexrelid = to_regclass(${literal(beside(table, name))}))`
    : `(select pg_get_constraintdef(oid) from pg_constraint where conrelid = ${regclass(table)} and conname = ${literal(name)})`
}

/** Runs the statements unless the part has been dropped, as with another of its columns. */
export function unlessDropped(part: Part, statements: readonly string[]): string {
  return onlyIf(`${definitionOf(part)} is not null`, statements)
}

/** Each statement fails if the cut-over would undo something. */
export function stillAsPlanned(shape: Shape, originals: readonly Original[]): string[] {
  return [
    ...originals.flatMap((original) =>
      whilePartition(tableAt(shape.draft.catalog, original.table) as Table, [
        sameDefinition(shape, original),
        ...sameReplicaIdentity(original),
      ]),
    ),
    ...shape.pairs.flatMap((pair) => [sameColumn(pair), sameGrants(pair), ...sameIdentity(pair)]),
  ]
}

function unchanged(what: string, query: string, remedy: string): string {
  const message = `Keywright: ${what} was changed after this change began, and "keywright finish" would undo that. ${remedy}`
  return syntax.guard(query, message)
}

/**
 * The original must be as it was planned, or like its copy, or gone together with it. The planned text alone
 * will not do: PostgreSQL spells some definitions otherwise after a restore, or in another time zone.
 */
function sameDefinition(shape: Shape, original: Original): string {
  const { kind, table, name, definition, copy } = original
  const what = `the ${kind} ${name} of ${label(table)}`
  const now = definitionOf(original)
  const remedy = `Put it back as it was: ${definition}.`
  if (copy === undefined)
    return unchanged(what, `select where ${now} is distinct from ${literal(definition)}`, remedy)
  const names = pairsIn(shape, table)
    .map(({ old, shadow }): [string, string] => [shadow.name, old.name])
    .sort(([a], [b]) => b.length - a.length)
  const copied = [[copy, name] as const, ...names].reduce(
    (text, [from, to]) => `replace(${text}, quote_ident(${literal(from)}), quote_ident(${literal(to)}))`,
    definitionOf({ kind, table, name: copy }),
  )
  return unchanged(
    what,
    `select from (select ${now} as original, ${copied} as copied) as both_now
    where (original is null) <> (copied is null) or original not in (copied, ${literal(definition)})`,
    `${remedy} Or drop both it and its copy ${copy}, and make it again after "keywright finish".`,
  )
}

function sameReplicaIdentity({ table, name, replicaIdentity }: Original): string[] {
  if (replicaIdentity === undefined) return []
  const query = `select from pg_index where indexrelid = to_regclass(${literal(beside(table, name))}) and indisreplident <> ${replicaIdentity}`
  const remedy = `Put it back, and change it after "keywright finish": it ${replicaIdentity ? 'was' : 'was not'} the index ${name}.`
  return [unchanged(`the replica identity of ${label(table)}`, query, remedy)]
}

function isColumn(table: TableName, name: string): string {
  return `a.attrelid = ${regclass(table)} and a.attname = ${literal(name)}`
}

function sameColumn({ table, old }: Pair): string {
  const was = `${old.type}${old.nullable ? '' : ' not null'}${old.default === undefined ? '' : ` default ${old.default}`}`
  return unchanged(
    label(table, old.name),
    `select from pg_attribute a left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
    where ${isColumn(table, old.name)} and concat(format_type(a.atttypid, a.atttypmod),
      case when a.attnotnull then ' not null' end, ' default ' || pg_get_expr(d.adbin, d.adrelid)) <> ${literal(was)}`,
    `Put it back as it was, and change it after "keywright finish": ${was}.`,
  )
}

function sameGrants({ table, old, shadow }: Pair): string {
  const grants = (name: string): string =>
    `array(select distinct (g.grantee, g.privilege_type, g.is_grantable)::text
      from pg_attribute a, aclexplode(a.attacl) g where ${isColumn(table, name)} order by 1)`
  return unchanged(
    `a grant on ${label(table, old.name)}`,
    `select where ${grants(old.name)} <> ${grants(shadow.name)}`,
    `Give it and ${shadow.name} the same grants.`,
  )
}

/** An identity that stays gets a new sequence. With the old increment it could repeat keys of a client's block. */
function sameIdentity({ table, old, shadow: { generator } }: Pair): string[] {
  if (generator?.kind !== 'identity') return []
  const was = `${generator.always ? 'always' : 'by default'} ${generator.options}`
  const query = `select from pg_attribute a, pg_sequence q
    where ${isColumn(table, old.name)} and q.seqrelid = to_regclass(${literal(syntax.table(generator.sequence))})
      and concat(case a.attidentity when 'a' then 'always ' when 'd' then 'by default ' end, ${SEQUENCE_OPTIONS}) <> ${literal(was)}`
  const remedy = `Run "keywright abort" and start again, or put it back as it was: generated ${was}.`
  return [unchanged(`the identity of ${label(table, old.name)}`, query, remedy)]
}
