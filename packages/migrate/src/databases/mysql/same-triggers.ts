import { createHash } from 'node:crypto'
import { label } from '../../catalog/lookup.js'
import type { Table, Trigger } from '../../catalog/model.js'
import { bare } from '../../catalog/sql-text/tokens.js'
import type { Syntax } from '../../catalog/syntax.js'
import { guard } from '../../changes/draft/guards.js'
import type { Edit } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import { literal, tokenize } from './syntax.js'

/** Layout differs between checkouts. */
const IGNORED = [' ', '\t', '\n', '\r']

/**
 * Update triggers make way while new values are written. MySQL cannot make a trigger from SQL that it has read, so
 * they are restored from the plan's text. These guards stop the migration on a database that has another.
 */
export function sameTriggers(syntax: Syntax, { before, values }: Edit): Step[] {
  if (values.size === 0) return []
  const theirs = before.triggers.filter(
    ({ event, name }) => event === 'update' && !name.startsWith('keywright_'),
  )
  return theirs.flatMap((trigger, at) => {
    const { name, listed, sqlMode = '' } = trigger
    if (!listed) return []
    const previous = theirs.slice(0, at).findLast((other) => other.listed?.timing === listed.timing)
    const conditions = [
      "event_manipulation = 'UPDATE'",
      `action_timing = ${literal(listed.timing)}`,
      `definer = ${listed.definer === undefined ? 'current_user()' : literal(listed.definer)}`,
      `sql_mode = ${literal(sqlMode)}`,
      hasBody(listed.body),
      ...(previous ? [`action_order > (select action_order ${rowOf(before, previous)})`] : []),
    ]
    return guard(
      syntax,
      `Checks that the trigger ${name} of ${label(before)} is as it was when this was planned.`,
      `the trigger ${name} has another body or order or definer or SQL mode than this migration was made for. Generate it again from this schema.`,
      `select 1 from dual where not exists (select 1 ${rowOf(before, trigger)} and ${conditions.join(' and ')})`,
    )
  })
}

function rowOf(table: Table, { name }: Trigger): string {
  const schema = table.schema === undefined ? 'database()' : literal(table.schema)
  return `from information_schema.triggers where event_object_schema = ${schema} and event_object_table = ${literal(table.name)} and trigger_name = ${literal(name)}`
}

function hasBody(body: string): string {
  const bytes = 'cast(convert(action_statement using utf8mb4) as binary)'
  const stored = IGNORED.reduce((sql, each) => `replace(${sql}, char(${each.charCodeAt(0)}), '')`, bytes)
  // Restoring a trigger leaves out a closing comment.
  const digests = new Set([body, bare(body, tokenize)].map(digestOf))
  return `sha2(${stored}, 256) in (${[...digests].map(literal).join(', ')})`
}

function digestOf(body: string): string {
  const withoutLayout = IGNORED.reduce((rest, each) => rest.replaceAll(each, ''), body)
  return createHash('sha256').update(withoutLayout).digest('hex')
}
