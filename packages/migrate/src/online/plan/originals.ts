// A change may stay ready for days. The cut-over puts copies in the place of the schema as it was planned, so it
// first makes sure that nobody has changed the originals since.
import type { TableName } from '@keywright/sql/internal'
import { label } from '../../catalog/lookup.js'
import { dollarQuoted, syntax } from '../../postgres/syntax.js'
import type { Pair } from './shape.js'
import { beside } from './step.js'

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
}

function oidOf(table: TableName): string {
  return `${literal(syntax.table(table))}::regclass`
}

/** SQL for a part's definition, which is null once it is gone. */
function definitionOf({ kind, table, name }: Part): string {
  return kind === 'index'
    ? `(select concat(pg_get_indexdef(indexrelid), case when not indimmediate then ' deferrable' end)
      from pg_index where indexrelid = to_regclass(${literal(beside(table, name))}))`
    : `(select pg_get_constraintdef(oid) from pg_constraint where conrelid = ${oidOf(table)} and conname = ${literal(name)})`
}

/** Runs the statements unless the part has been dropped, as with another of its columns. */
export function unlessDropped(part: Part, statements: readonly string[]): string {
  const body = statements.map((sql) => `  execute ${dollarQuoted(sql)};\n`).join('')
  return `do ${dollarQuoted(`begin if ${definitionOf(part)} is not null then\n${body}end if; end`)}`
}

/** Fails unless the original is as it was planned, or has gone together with its copy. */
export function stillAsPlanned(original: Original): string {
  const { kind, table, name, definition, copy } = original
  const expected =
    copy === undefined
      ? literal(definition)
      : `case when ${definitionOf({ kind, table, name: copy })} is not null then ${literal(definition)} end`
  const otherwise =
    copy === undefined ? '' : ` Or drop it and its copy ${copy}, and make it again after the cut-over.`
  return syntax.guard(
    `select where ${definitionOf(original)} is distinct from ${expected}`,
    `Keywright: the ${kind} ${name} of ${label(table)} was changed or dropped after this change began, and the cut-over would undo that. Put it back as it was: ${definition}.${otherwise}`,
  )
}

/** Fails unless the old column has the type, the default and the ban on nulls that were planned with. */
export function columnStillAsPlanned({ table, old }: Pair): string {
  const was = `${old.type}${old.nullable ? '' : ' not null'}${old.default === undefined ? '' : ` default ${old.default}`}`
  return syntax.guard(
    `select from pg_attribute a left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
    where a.attrelid = ${oidOf(table)} and a.attname = ${literal(old.name)} and concat(format_type(a.atttypid, a.atttypmod),
      case when a.attnotnull then ' not null' end, ' default ' || pg_get_expr(d.adbin, d.adrelid)) <> ${literal(was)}`,
    `Keywright: ${label(table, old.name)} was changed after this change began, and the cut-over would undo that. Put it back as it was, and change it after the cut-over: ${was}.`,
  )
}
