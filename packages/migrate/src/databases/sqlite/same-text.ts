import type { Dependent } from '../../catalog/model.js'
import { bare } from '../../catalog/sql-text/tokens.js'
import { guard } from '../../changes/draft/guards.js'
import type { Step } from '../../changes/draft/step.js'
import { syntax, tokenize } from './syntax.js'

const { literal } = syntax

/** A view or trigger, with the statement that made it. */
export type SchemaObject = Pick<Dependent, 'kind' | 'name' | 'text'>

/** Layout differs between checkouts, and SQLite puts quotes around the name of a table that it renames. */
const IGNORED = [' ', '\t', '\n', '\r', '"', '`']

/**
 * SQLite cannot run SQL that it has read, so a view or trigger that makes way is restored from the plan's text.
 * These guards stop the migration on a database that has another.
 */
export function sameText(objects: readonly SchemaObject[]): Step[] {
  const stored = IGNORED.reduce((sql, each) => `replace(${sql}, char(${each.charCodeAt(0)}), '')`, 'sql')
  const theirs = objects.filter(({ name }) => !name.startsWith('keywright_'))
  const triggers = objects.filter(({ kind }) => kind === 'trigger').map(({ name }) => literal(name))
  return theirs.map(({ kind, name, text }) => {
    // Restoring it leaves out a closing comment.
    const spellings = new Set([text, bare(text, tokenize)].map(withoutLayout))
    const isSame = `type = '${kind}' and name = ${literal(name)} and ${stored} in (${[...spellings].map(literal).join(', ')})`
    const differs = `select 1 where not exists (select 1 from sqlite_master where ${isSame})`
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

function withoutLayout(text: string): string {
  return IGNORED.reduce((rest, each) => rest.replaceAll(each, ''), text)
}
