import { columnOf, label, nameOf } from '../../catalog/lookup.js'
import type { Column, Trigger } from '../../catalog/model.js'
import { is, mentions } from '../../catalog/sql-text/tokens.js'
import type { Syntax } from '../../catalog/syntax.js'
import { guard } from '../../changes/draft/guards.js'
import type { Edit } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import { joinValues } from '../../changes/draft/work-tables.js'
import { raising } from './own-triggers.js'
import { standard, tokenize } from './syntax.js'
import { beforeEachRow, createTriggers, dropTriggers, fenceName } from './triggers.js'

/** The column that holds a column's new values until they are verified. */
export function shadowOf({ values }: Edit, column: string): string {
  return `keywright_new_${[...values.keys()].indexOf(column) + 1}`
}

/** The statement that adds a table's shadows, if it needs any. */
export function addShadows(syntax: Syntax, edit: Edit): string[] {
  const actions = edit.after.columns
    .filter(({ name }) => edit.values.has(name))
    .map((column) => `add column ${shadowOf(edit, column.name)} ${syntax.typeOf(column)} null`)
  return actions.length > 0 ? [`alter table ${syntax.table(edit.before)} ${actions.join(', ')}`] : []
}

/** The triggers that must not fire as the shadows are filled. */
export function triggersSetAside(edit: Edit): Trigger[] {
  return versionKeeper(edit) ? [] : updateTriggers(edit)
}

function updateTriggers({ before, values }: Edit): Trigger[] {
  return values.size > 0 ? before.triggers.filter(({ event }) => event === 'update') : []
}

/**
 * Where the only update trigger is the one that raises a version, that stays, and this one follows it and puts the
 * version back. A generated migration can then pass over the change on MySQL too.
 */
function versionKeeper(edit: Edit): Trigger | undefined {
  const { before } = edit
  const [only, ...others] = updateTriggers(edit)
  if (!only?.name.startsWith('keywright_') || others.length > 0) return undefined
  const version = before.columns.find(({ name }) =>
    only.definition.endsWith(` for each row ${raising(name)}`),
  )
  if (!version) return undefined
  const [raised, former] = ['new', 'old'].map((row) => `${row}.${standard.quote(version.name)}`)
  const body = `set ${raised} = if(@keywright_migrating is null, ${raised}, ${former})`
  return beforeEachRow('update', before, fenceName(before, 'keep'), body)
}

/** Writes a table's new values beside the old ones, and verifies them. All of it can be undone. */
export function fillShadows(syntax: Syntax, edit: Edit): Step[] {
  const { before, after } = edit
  const columns = after.columns.filter(({ name }) => edit.values.has(name))
  if (columns.length === 0) return []
  const [table, name] = [syntax.table(before), label(before)]
  const shadow = (column: Column): string => shadowOf(edit, column.name)
  const { joins, values } = joinValues(syntax, edit)
  const stamped = before.columns.filter(({ definition = '' }) =>
    tokenize(definition).some((token) => is(token, 'update')),
  )
  const assignments = [
    ...columns.map((column) => `t.${shadow(column)} = ${values.get(column.name)}`),
    // Setting a column keeps its `on update current_timestamp` from firing.
    ...stamped.map((column) => `t.${syntax.quote(column.name)} = t.${syntax.quote(column.name)}`),
  ]
  const triggers = triggersSetAside(edit)
  const keeper = versionKeeper(edit)
  const [mute, restore] = keeper
    ? [createTriggers(before, [keeper]), dropTriggers(before, [keeper])]
    : [dropTriggers(before, triggers), createTriggers(before, triggers)]
  const triggerStep = { kind: 'schema', lock: 'metadata', repeatable: true } as const
  return [
    {
      kind: 'schema',
      table: nameOf(before),
      lock: 'metadata',
      reason: `Adds columns to ${name} for the new values of ${columns.map((column) => column.name).join(', ')}.`,
      sql: addShadows(syntax, edit),
      undo: [`alter table ${table} ${columns.map((each) => `drop column ${shadow(each)}`).join(', ')}`],
    },
    {
      ...triggerStep,
      sql: mute,
      undo: restore,
      reason: `Keeps the update triggers of ${name} from acting on the rewrite.`,
    },
    {
      kind: 'data',
      table: nameOf(before),
      rewrites: true,
      lock: 'row locks',
      reason: `Writes the new values of ${label(before, columns.map((column) => column.name).join(', '))} beside the old ones.`,
      sql: [`update ${table} as t${joins}\nset ${assignments.join(', ')}`],
      undo: [],
    },
    { ...triggerStep, sql: restore, undo: mute, reason: `Restores the update triggers of ${name}.` },
    guard(
      syntax,
      `Verifies the new values of ${name} before any old one is dropped.`,
      `a row of ${name} got no new value or one that fails a check. Nothing was dropped.`,
      faultyRows(syntax, edit, columns),
    ),
  ]
}

/** Rows that would lose a value, or that a check would reject once the shadows have taken their places. */
function faultyRows(syntax: Syntax, edit: Edit, columns: readonly Column[]): string {
  const { before, after } = edit
  const { quote } = syntax
  const lost = columns.flatMap((column) => {
    const empty = `${shadowOf(edit, column.name)} is null`
    if (!column.nullable) return empty
    return columnOf(before, column.name) ? `(${empty} and ${quote(column.name)} is not null)` : []
  })
  const checks = [...after.checks, ...after.columns].flatMap(({ definition = '' }) => {
    const tokens = tokenize(definition)
    const condition = tokens.find((_token, at) => is(tokens[at - 1], 'check'))
    const applies = condition && columns.some(({ name }) => mentions([condition], name))
    return applies && !definition.includes('NOT ENFORCED') ? `not ${condition.text}` : []
  })
  const table = syntax.table(before)
  const missing = `select 1 from ${table} where ${lost.join(' or ') || 'false'}`
  if (checks.length === 0) return missing
  const row = after.columns.map(({ name }) =>
    edit.values.has(name) ? `${shadowOf(edit, name)} as ${quote(name)}` : quote(name),
  )
  return `${missing} union all select 1 from (select ${row.join(', ')} from ${table}) as t where ${checks.join(' or ')}`
}
