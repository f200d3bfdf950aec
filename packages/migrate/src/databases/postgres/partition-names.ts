// Each partition has a copy of its parent's indexes and foreign keys. When the parent's is made anew, PostgreSQL
// makes the copies anew too: under names of its own choosing, and without their comments, their storage options or
// their use as a replica identity. So these are noted in a work table first, and put back afterwards.
import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { tableAt } from '../../catalog/lookup.js'
import { mentions } from '../../catalog/sql-text/tokens.js'
import { disturbed, type Edit, foreignKeyWork, keyChanges, missingFrom } from '../../changes/draft/reshape.js'
import { beside, dollarQuoted, syntax, tokenize } from './syntax.js'
import { regclass } from './trees.js'

const { literal } = syntax

/** An index or a foreign key that has copies, with its name before and after the change. */
export interface CopiedPart {
  readonly kind: 'index' | 'foreign key'
  readonly table: TableName
  /** Absent if it is new. Its copies are then called as their partition, followed by `ending`. */
  readonly from: string | undefined
  readonly to: string
  readonly ending?: string
}

/** The parts with copies that these edits add or make anew. */
export function copiedParts(catalog: Catalog, edits: readonly Edit[]): CopiedPart[] {
  const isPartitioned = (name: TableName): boolean => tableAt(catalog, name)?.partitionKey !== undefined
  const foreignKeys = foreignKeyWork(catalog, edits).flatMap(({ table, drop, add }) =>
    add.flatMap((key, at): CopiedPart[] =>
      isPartitioned(table) || isPartitioned(key.target)
        ? [{ kind: 'foreign key', table, from: drop[at]?.name, to: key.name as string }]
        : [],
    ),
  )
  return [...edits.filter(({ before }) => before.partitionKey).flatMap(copiedIndexes), ...foreignKeys]
}

function copiedIndexes(edit: Edit): CopiedPart[] {
  const { before: table, after } = edit
  const part = (from: string | undefined, to: string | undefined, ending?: string): CopiedPart => ({
    kind: 'index',
    table,
    from,
    to: to as string,
    ending,
  })
  const isRebuilt = ({ definition = '' }: { definition?: string | undefined }): boolean =>
    disturbed(edit).some(({ name }) => mentions(tokenize(definition), name))
  const key = after.primaryKey
  const added = missingFrom(after.indexes, table.indexes)
  return [
    ...(key && (keyChanges(edit) || isRebuilt(key)) ? [part(table.primaryKey?.name, key.name, 'pkey')] : []),
    ...added.map(({ name, columns }) => part(undefined, name, `${columns.join('_')}_key`)),
    ...missingFrom(after.indexes, added)
      .filter(isRebuilt)
      .map(({ name }) => part(name, name)),
  ]
}

/** A query for the copies of a foreign key, as rows of `pg_constraint`. */
function foreignKeyCopies(table: string, name: string): string {
  return `with recursive copies as (
      select oid, conname, conrelid, confrelid, conparentid from pg_constraint where conrelid = ${table} and conname = ${name}
      union all
      select k.oid, k.conname, k.conrelid, k.confrelid, k.conparentid from pg_constraint k join copies on k.conparentid = copies.oid
    ) select * from copies where conparentid <> 0`
}

const COMMENT_ON_CONSTRAINT = (oid: string, name: string, table: string): string =>
  `'comment on constraint ' || quote_ident(${name}) || ' on ' || ${table}::regclass || ' is ' || quote_literal(obj_description(${oid}, 'pg_constraint'))`

function notesOn({ kind, table, from, to, ending }: CopiedPart): string {
  if (kind === 'foreign key') {
    const name = `case when k.conname = ${literal(from ?? '')} then ${literal(to)} else k.conname::text end`
    return `select ${regclass(table)}::oid, ${literal(to)}, k.conrelid, k.confrelid, ${name},
      array[${COMMENT_ON_CONSTRAINT('k.oid', name, 'k.conrelid')}]
    from (${foreignKeyCopies(regclass(table), literal(from ?? ''))}) as k`
  }
  if (from === undefined) {
    const usual = `c.relname || ${literal(`_${ending}`)}`
    return `select ${regclass(table)}::oid, ${literal(to)}, c.oid, 0::oid,
      case when octet_length(${usual}) <= 63
        and not exists (select from pg_class x where x.relnamespace = c.relnamespace and x.relname = ${usual}
          and not exists (select from pg_index where indexrelid = x.oid and indrelid = c.oid and x.relispartition)) then ${usual}
      else left(md5(${usual}), 8) || '_' || left(c.relname, 12) || '_key' end, '{}'::text[]
    from pg_partition_tree(${regclass(table)}) as tree join pg_class c on c.oid = tree.relid where level > 0`
  }
  const index = "format('%s.%I', x.relnamespace::regnamespace, x.relname)"
  const onTable = (action: string): string =>
    `format('alter table %s ${action} %I', i.indrelid::regclass, x.relname)`
  return `select ${regclass(table)}::oid, ${literal(to)}, i.indrelid, 0::oid, x.relname::text, array[
      'comment on index ' || ${index} || ' is ' || quote_literal(obj_description(x.oid, 'pg_class')),
      ${COMMENT_ON_CONSTRAINT('k.oid', 'x.relname', 'i.indrelid')},
      case when x.relkind = 'i' then 'alter index ' || ${index} || ' set (' || array_to_string(x.reloptions, ', ') || ')' end,
      case when i.indisclustered then ${onTable('cluster on')} end,
      case when i.indisreplident then ${onTable('replica identity using index')} end]
    from pg_partition_tree(to_regclass(${literal(beside(table, from))})) as tree
    join pg_class x on x.oid = tree.relid join pg_index i on i.indexrelid = x.oid
    left join pg_constraint k on k.conrelid = i.indrelid and k.conindid = x.oid and k.contype in ('p', 'u', 'x')
    where level > 0`
}

/** Makes the work table. It holds each copy under its parent's table and future name, with the statements that complete it. */
export function noteNames(parts: readonly CopiedPart[], workTable: string): string[] {
  if (parts.length === 0) return []
  return [
    `create table ${workTable} (parent regclass, part text, owner regclass, target regclass, name text, statements text[])`,
    `insert into ${workTable}\n    ${parts.map((part) => `(${notesOn(part)})`).join('\n    union all ')}`,
  ]
}

/**
 * Gives the copies of these parts what was noted. Whatever has a wanted name meanwhile is another copy or an old
 * one, and is given a name that begins with `aside`.
 */
export function restoreNames(parts: readonly CopiedPart[], workTable: string, aside: string): string[] {
  if (parts.length === 0) return []
  const listed = (kind: CopiedPart['kind']): string => {
    const names = parts.filter((part) => part.kind === kind)
    const pairs = names.map(({ table, to }) => `(${regclass(table)}, ${literal(to)})`).join(', ')
    return `(noted.target ${kind === 'index' ? '=' : '<>'} 0 and ${pairs ? `(noted.parent, noted.part) in (${pairs})` : 'false'})`
  }
  const body = `declare
  copy record;
  holder oid;
  statement text;
begin
  for copy in select x.oid, x.relnamespace, noted.* from ${workTable} as noted
    join pg_index i on i.indrelid = noted.owner join pg_class x on x.oid = i.indexrelid
    where ${listed('index')} and exists (select from pg_partition_ancestors(x.oid) join pg_class above on above.oid = relid
      join pg_index on indexrelid = relid where indrelid = noted.parent and above.relname = noted.part)
  loop
    holder := (select oid from pg_class where relnamespace = copy.relnamespace and relname = copy.name::name);
    if holder <> copy.oid then execute format('alter index %s rename to %I', holder::regclass, '${aside}' || holder); end if;
    if holder is distinct from copy.oid then execute format('alter index %s rename to %I', copy.oid::regclass, copy.name); end if;
    foreach statement in array array_remove(copy.statements, null) loop execute statement; end loop;
  end loop;
  for copy in select k.oid, noted.* from (select distinct parent, part from ${workTable} as noted where ${listed('foreign key')}) as key
    cross join lateral (${foreignKeyCopies('key.parent', 'key.part')}) as k
    join ${workTable} as noted on (noted.parent, noted.part, noted.owner, noted.target) = (key.parent, key.part, k.conrelid, k.confrelid)
  loop
    holder := (select oid from pg_constraint where conrelid = copy.owner and conname = copy.name::name);
    if holder <> copy.oid then
      execute format('alter table %s rename constraint %I to %I', copy.owner, copy.name, left(copy.name, 12) || '_' || holder);
    end if;
    if holder is distinct from copy.oid then
      execute (select format('alter table %s rename constraint %I to %I', copy.owner, conname, copy.name) from pg_constraint where oid = copy.oid);
    end if;
    foreach statement in array array_remove(copy.statements, null) loop execute statement; end loop;
  end loop;
end`
  return [`do ${dollarQuoted(body)}`]
}
