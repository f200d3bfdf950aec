import type { Catalog } from '../../catalog/catalog.js'
import { sameTable } from '../../catalog/lookup.js'
import type { Table } from '../../catalog/model.js'
import { bare, flatten, is, isName, mentions } from '../../catalog/sql-text/tokens.js'
import type { Edit } from '../../changes/draft/reshape.js'
import type { SchemaObject } from './same-text.js'
import { syntax, tokenize } from './syntax.js'

/**
 * Whether a check names its own table, as Drizzle writes them. SQLite can rename such a table only in the
 * way that also redirects every view and trigger that uses it.
 */
export function namesItself(table: Table): boolean {
  return table.checks.some(({ definition }) =>
    flatten(tokenize(definition)).some((token, at, all) => isName(token, table.name) && is(all[at + 1], '.')),
  )
}

interface Redirected {
  readonly objects: readonly SchemaObject[]
  readonly drop: readonly string[]
  readonly create: readonly string[]
}

/** Has a rename leave views and triggers as they are. */
export const KEEP_NAMES = 'pragma legacy_alter_table = on'

/**
 * What such renames redirect, apart from the rebuilt tables' own triggers, and how to drop and restore it.
 * Without `KEEP_NAMES`, every rename is of that kind.
 */
export function redirected(catalog: Catalog, edits: readonly Edit[], canKeepNames: boolean): Redirected {
  const rebuilt = edits.map(({ before }) => before)
  const renamed = canKeepNames ? rebuilt.filter(namesItself) : rebuilt
  const uses = (sql: string): boolean => renamed.some(({ name }) => mentions(tokenize(sql), name))
  const views = catalog.dependents.filter(({ kind, text }) => kind === 'view' && uses(text))
  const onViews = catalog.dependents.filter(
    ({ kind, text, needs }) =>
      kind === 'trigger' && (uses(text) || views.some(({ id }) => needs.includes(id))),
  )
  const onTables = catalog.tables
    .filter((table) => !rebuilt.some((other) => sameTable(other, table)))
    .flatMap(({ triggers }) => triggers.filter(({ definition }) => uses(definition)))
    .map(({ name, definition }) => ({ kind: 'trigger', name, text: definition }))
  const all = [...views, ...onViews, ...onTables]
  return {
    objects: all,
    drop: all.toReversed().map(({ kind, name }) => `drop ${kind} ${syntax.quote(name)}`),
    create: all.map(({ text }) => bare(text, tokenize)),
  }
}
