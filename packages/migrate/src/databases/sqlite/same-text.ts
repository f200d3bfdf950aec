import type { Dependent } from '../../catalog/model.js'
import { bare } from '../../catalog/sql-text/tokens.js'
import { guard } from '../../changes/draft/guards.js'
import type { Step } from '../../changes/draft/step.js'
import { syntax, tokenize } from './syntax.js'

const { literal } = syntax

/** A table, index, view or trigger, with the statement that made it. */
export interface SchemaObject extends Pick<Dependent, 'name' | 'text'> {
  readonly kind: string
}

/** Layout differs between checkouts, and SQLite puts quotes around the name of a table that it renames. */
const IGNORED = [' ', '\t', '\n', '\r', '"', '`']

/**
 * SQLite cannot run SQL that it has read, so a view or trigger that makes way is restored from the plan's text.
 * These guards stop the migration on a database that has another.
 */
export function sameText(objects: readonly SchemaObject[]): Step[] {
  const theirs = objects.filter(({ name }) => !name.startsWith('keywright_'))
  const triggers = objects.filter(({ kind }) => kind === 'trigger').map(({ name }) => literal(name))
  return theirs.map(({ kind, name, text }) => {
    const differs = `select 1 where not ${isStored({ kind, name, text })}`
    // Dropping a view drops its triggers.
    const unseen = `select 1 from sqlite_master where type = 'trigger' and tbl_name = ${literal(name)} collate nocase and name not in (${triggers.join(', ')})`
    return guard(
      syntax,
      `Checks that the ${kind} ${name} is as it was when this was planned.`,
      `the ${kind} ${name} is not as it was where this migration was made. Generate it again from this schema.`,
      kind === 'view' ? `${differs}\n  union all ${unseen}` : differs,
    )
  })
}

/** A condition: the database has the object, with this text. */
export function isStored({ kind, name, text }: SchemaObject): string {
  const stored = IGNORED.reduce((sql, each) => `replace(${sql}, char(${each.charCodeAt(0)}), '')`, 'sql')
  // Restoring it leaves out a closing comment.
  const spellings = new Set([text, bare(text, tokenize)].map(withoutLayout))
  return `exists (select 1 from sqlite_master where type = '${kind}' and name = ${literal(name)} and ${stored} in (${[...spellings].map(literal).join(', ')}))`
}

function withoutLayout(text: string): string {
  // SQLite stores the first words in capitals.
  const stored = text.replace(/^create (unique )?\w+/i, (words) => words.toUpperCase())
  return IGNORED.reduce((rest, each) => rest.replaceAll(each, ''), stored)
}
