// Checks, indexes, views and triggers may use a column that changes. This file reads their SQL to find those that
// would fail afterwards, or would silently mean something else.
import { columnOf, dependentLabel, inlineChecksOf, label, sameTable, usesColumn } from '../catalog/lookup.js'
import { staleViews } from '../catalog/materialized-views.js'
import type { Column, Dependent } from '../catalog/model.js'
import { columnUses } from '../catalog/sql-text/column-uses.js'
import { mentions, type Token } from '../catalog/sql-text/tokens.js'
import { describeObstacle } from '../catalog/table-obstacles.js'
import { familyOf } from '../catalog/types.js'
import type { Draft } from '../changes/draft/draft.js'
import { disturbed, type Edit, keyChanges, type Value } from '../changes/draft/reshape.js'
import { databases } from '../databases/index.js'
import { refuseAny } from '../refusal.js'

/** Something whose SQL may use a column. Where it is not `certain`, the name may be another table's column. */
interface Use {
  readonly what: string
  readonly tokens: readonly Token[]
  readonly certain: boolean
}

/** Refuses, by name, all that the edits would break or silently give another meaning. Warns where it cannot tell. */
export function checkObstacles(draft: Draft, edits: readonly Edit[]): void {
  const problems = edits.flatMap((edit) => [
    ...tableProblems(draft, edit),
    ...disturbed(edit).flatMap((column) => columnProblems(draft, edit, column)),
  ])
  const rewritten = edits.flatMap(({ before, values }) =>
    before.columns.some(({ name }) => isRemapped(values.get(name))) ? before : [],
  )
  for (const view of staleViews(draft.catalog, rewritten)) draft.warnings.push(['refresh-view', view])
  const outcome = 'The change would break the following, so nothing was changed. Drop or rewrite each first.'
  refuseAny(outcome, problems)
}

function isRemapped(value: Value | undefined): boolean {
  return value !== undefined && value.kind !== 'expression'
}

function tableProblems({ catalog }: Draft, edit: Edit): string[] {
  const { before, values } = edit
  if (values.size === 0 && disturbed(edit).length === 0 && !keyChanges(edit)) return []
  return [
    ...describeObstacle(before),
    ...partitionKeyProblems(edit),
    ...(values.size > 0 ? (before.publications ?? []) : []).map(
      (name) =>
        `The publication ${name} replicates ${label(before)}, and its subscribers would not get the new values.`,
    ),
    ...(databases[catalog.dialect].obstacles?.(edit, catalog) ?? []),
  ]
}

/** PostgreSQL can neither retype nor drop such a column, and its new values would belong in other partitions. */
export function partitionKeyProblems(edit: Edit): string[] {
  const table = edit.before
  return disturbed(edit)
    .filter(({ name }) => table.partitionKey?.columns.includes(name))
    .map(
      ({ name }) =>
        `${label(table)} is partitioned by ${name}, which would change. Move its rows into a table that is not partitioned by ${name}.`,
    )
}

function columnProblems(draft: Draft, edit: Edit, column: Column): string[] {
  const { capabilities, syntax } = draft.catalog
  const where = label(edit.before, column.name)
  const after = columnOf(edit.after, column.name)
  const remapped = isRemapped(edit.values.get(column.name))
  const retyped = after !== undefined && familyOf(after) !== familyOf(column)
  const trouble = (tokens: readonly Token[]): string | undefined => {
    if (!after) return `uses ${where}, which is dropped`
    const uses = columnUses(tokens, column.name)
    // New integer keys are positive and new text keys are not empty, as the old ones were.
    const constant = uses.constants.find((value) => retyped || (remapped && value !== '0' && value !== ''))
    if (constant !== undefined) return `compares ${where} with the constant ${constant}`
    const unfit = uses.arithmetic || (uses.typed && !capabilities.convertsArguments)
    return retyped && unfit ? `needs ${where} to be ${column.type}` : undefined
  }
  const problems = edit.after.columns
    .filter((other) =>
      other.name === column.name
        ? other.computed
        : mentions(syntax.tokenize(other.computed ?? ''), column.name),
    )
    .map((other) => `The generated column ${label(edit.before, other.name)} depends on ${where}.`)
  for (const { what, tokens, certain } of usesOf(draft, edit, column)) {
    if (!mentions(tokens, column.name)) continue
    const found = trouble(tokens)
    if (found && certain) problems.push(`The ${what} ${found}.`)
    else if (found) draft.warnings.push(['may-break', what, found])
  }
  if (remapped || retyped || !after) {
    for (const { name } of edit.after.triggers.filter((trigger) => !trigger.name.startsWith('keywright_'))) {
      draft.warnings.push(['check-trigger', name, where])
    }
  }
  return problems
}

function usesOf({ catalog }: Draft, { before, after }: Edit, column: Column): Use[] {
  const read = (sql = ''): Token[] => catalog.syntax.tokenize(sql)
  const { tracksDependencies } = catalog.capabilities
  const dropped = !columnOf(after, column.name)
  const own = (kind: string, name: string | undefined, sql: string | undefined): Use => {
    const tokens = read(sql)
    // Before its first parenthesis a definition names only itself and its table.
    const body = tokens.findIndex((token) => token.kind === 'group')
    return {
      what: `${kind} ${name ?? sql} of ${label(before)}`,
      tokens: tokens.slice(Math.max(0, body)),
      certain: true,
    }
  }
  const tracked = (dependent: Dependent): boolean => usesColumn(dependent, before, column.name)
  const others = catalog.dependents.filter((dependent) =>
    tracksDependencies ? tracked(dependent) : mentions(read(dependent.text), before.name),
  )
  const inlineChecks = inlineChecksOf(before).filter(({ name }) => columnOf(after, name))
  const triggers = tracksDependencies ? [] : after.triggers
  return [
    ...[...after.checks, ...inlineChecks].map((check) => own('check', check.name, check.definition)),
    ...after.indexes.map((index) => own('index', index.name, index.definition)),
    ...triggers.map(({ name, definition }) => ({
      what: `trigger ${name}`,
      tokens: read(definition),
      certain: dropped,
    })),
    ...others.map((dependent) => ({
      what: dependentLabel(dependent),
      tokens: read(dependent.text),
      certain:
        dropped ||
        (dependent.uses.every((use) => use.column !== column.name || sameTable(use.table, before)) &&
          tracked(dependent)),
    })),
  ]
}
