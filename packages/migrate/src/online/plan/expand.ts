import { label, nameOf } from '../../catalog/lookup.js'
import type { Table } from '../../catalog/model.js'
import { columnOf, type Edit } from '../../plan/reshape.js'
import { syntax } from '../../postgres/syntax.js'
import { type OnlineStep, WORK } from '../model.js'
import { columnFacts, factsOf } from './facts.js'
import { constantOf, fillingsOf, passingOn } from './filling.js'
import { mapTable, toNew } from './maps.js'
import { routine } from './routine.js'
import { addedIn, type KeyMap, pairsIn, type Shape } from './shape.js'
import { alter, comment, locking, transaction } from './step.js'

const { quote } = syntax

/** Triggers fire in the order of their names: this one after the user's, to see what they wrote. */
const LAST = quote(`~${WORK}`)
/** And this one before those that check foreign keys. */
const FIRST = quote(`!${WORK}`)

/** Set while a batch runs, which fills the columns itself. */
export const BACKFILLING = 'keywright.backfilling'

export function addColumns(shape: Shape, edit: Edit): OnlineStep {
  const table = edit.before
  const pairs = pairsIn(shape, table)
  const columns = [...pairs.map(({ shadow }) => shadow), ...addedIn(edit)]
  const sql = [
    ...columns.map((column) => {
      const constant = addedIn(edit).includes(column) ? constantOf(edit, column) : undefined
      const filled = constant === undefined ? '' : ` not null default ${constant}`
      return alter(table, `add column ${quote(column.name)} ${syntax.typeOf(column)}${filled}`)
    }),
    ...pairs.flatMap(({ old, shadow }) => {
      const facts = columnFacts(shape.facts, table, old.name)
      const name = quote(shadow.name)
      return [
        ...facts.grants.map(
          ({ privilege, to }) => `grant ${privilege} (${name}) on ${syntax.table(table)} to ${to}`,
        ),
        ...facts.settings.map((setting) => alter(table, `alter column ${name} ${setting}`)),
        ...comment(`column ${syntax.table(table)}.${name}`, facts.comment),
      ]
    }),
  ]
  const reason = `Adds ${columns.map(({ name }) => name).join(', ')} to ${label(table)}.`
  const undo = columns.map(({ name }) => alter(table, `drop column if exists ${quote(name)}`))
  return { ...transaction('expand', reason, sql, locking('access exclusive', [table])), undo }
}

/** `adopt`: where the new application writes its keys to the old column, `generated always` would refuse them. */
export function acceptKeys(shape: Shape, { before: table, after }: Edit): OnlineStep[] {
  return table.columns.flatMap(({ name, generator }) => {
    const refuses = generator?.kind === 'identity' && generator.always && !columnOf(after, name)?.generator
    if (!refuses || pairsIn(shape, table).some(({ old, map }) => map && old.name === name)) return []
    const set = (when: string): string[] => [
      alter(table, `alter column ${quote(name)} set generated ${when}`),
    ]
    const reason = `Lets ${label(table, name)} take the new application's keys.`
    const step = transaction('expand', reason, set('by default'), locking('access exclusive', [table]))
    return { ...step, undo: set('always') }
  })
}

/** Replacing the trigger waits for the transactions that ran its earlier form. */
function trigger(
  shape: Shape,
  table: Table,
  name: string,
  event: string,
  when: string,
  body: string,
): string[] {
  const number = shape.edits.findIndex(({ before }) => before === table) + 1
  const head = `${WORK}.${name === LAST ? 'fill' : 'pass_on'}_${number}()`
  return [
    routine(
      shape.facts,
      head,
      'trigger',
      `#variable_conflict use_column\nbegin\n  ${body}\n  return new;\nend`,
    ),
    `create or replace trigger ${name} ${event} on ${syntax.table(table)} for each row when (${when}) execute function ${head}`,
    alter(table, `enable always trigger ${name}`),
  ]
}

function beforeWrites(shape: Shape, table: Table, reason: string, body: string): OnlineStep {
  const when = `current_setting('${BACKFILLING}', true) is distinct from 'on'`
  const sql = trigger(shape, table, LAST, 'before insert or update', when, body)
  return transaction('expand', reason, sql, locking('share row exclusive', [table]))
}

/**
 * Completes a map before any referring row asks it. If those made the missing mappings, two transactions that
 * share no row could wait for each other.
 */
export function completeMap(shape: Shape, map: KeyMap): OnlineStep[] {
  const { table, column } = map.root
  const key = quote(column.name)
  const body = `if tg_op = 'INSERT' or new.${key} is distinct from old.${key} then perform ${toNew(map, `new.${key}`)}; end if;`
  const missed = `select t.${key} as old_key from ${syntax.table(table)} as t
  where not exists (select from ${mapTable(map)} as m where m.key_1 = t.${key}) order by 1`
  return [
    beforeWrites(shape, table, `Starts to give the new rows of ${label(table)} their new keys.`, body),
    transaction(
      'expand',
      `Does the same for the rows of ${label(table)} that came in between.`,
      [`select count(${toNew(map, 'old_key')}) from (${missed}) as missed`],
      'row locks',
    ),
  ]
}

export function keepInStep(shape: Shape, edit: Edit): OnlineStep[] {
  const body = fillingsOf(shape, edit).map(({ onWrite }) => onWrite)
  const reason = `Keeps both shapes of ${label(edit.before)} in step, with a trigger.`
  return body.length > 0 ? [beforeWrites(shape, edit.before, reason, body.join('\n  '))] : []
}

export function passOn(shape: Shape, { before: table }: Edit): OnlineStep[] {
  const { columns, body } = passingOn(shape, table)
  if (columns.length === 0) return []
  const when = columns.map((name) => `new.${name} is distinct from old.${name}`).join(' or ')
  const sql = trigger(shape, table, FIRST, 'after update', when, body)
  const reason = `Passes changes to the key of ${label(table)} on, with a trigger.`
  return [transaction('expand', reason, sql, locking('share row exclusive', [table]))]
}

export function dropTriggers({ edits }: Shape): string[] {
  return edits.flatMap(({ before }) =>
    [FIRST, LAST].map((name) => `drop trigger if exists ${name} on ${syntax.table(before)}`),
  )
}

/** Whether a backfill of this table would set off something of the user's. */
export function reactsToUpdates({ facts }: Shape, table: Table): boolean {
  return factsOf(facts, table).reactions.some(({ onUpdate, enabled }) => onUpdate && enabled !== 'D')
}

export function backfill(shape: Shape, edit: Edit): OnlineStep[] {
  const fillings = fillingsOf(shape, edit)
  if (fillings.length === 0) return []
  const table = edit.before
  const source = syntax.table(table)
  const values = fillings.map(({ column, value }) => {
    const name = quote(column.name)
    return `${name} = coalesce(t.${name}, ${value})`
  })
  const pending = fillings.map((filling) => `(${filling.pending})`).join(' or ')
  const sql = `update ${source} as t set ${values.join(', ')}\nwhere (${pending})`
  const names = fillings.map(({ column }) => column.name)
  return [
    {
      ...transaction('backfill', `Fills ${label(table, names.join(', '))}, in batches.`, [sql], 'row locks'),
      action: { kind: 'batches', source, mutesTriggers: reactsToUpdates(shape, table) },
      kind: 'data',
      table: nameOf(table),
      rewrites: true,
    },
  ]
}

export function analyze(shape: Shape, edit: Edit): OnlineStep[] {
  const columns = [...pairsIn(shape, edit.before).map(({ shadow }) => shadow), ...addedIn(edit)]
  if (columns.length === 0) return []
  const sql = `analyze ${syntax.table(edit.before)} (${columns.map(({ name }) => quote(name)).join(', ')})`
  const reason = `Gathers statistics on the new columns of ${label(edit.before)}.`
  return [transaction('validate', reason, [sql], 'share update exclusive')]
}

export function compare(shape: Shape, edit: Edit, phase: OnlineStep['phase']): OnlineStep[] {
  const wrong = fillingsOf(shape, edit).flatMap((filling) => (filling.wrong ? `(${filling.wrong})` : []))
  if (wrong.length === 0) return []
  const sql = `select count(*) from ${syntax.table(edit.before)} as t where ${wrong.join(' or ')}`
  const reason = `Checks that both shapes agree in every row of ${label(edit.before)}.`
  const step = transaction(phase, reason, [sql], 'none')
  return [{ ...step, kind: 'guard', action: { kind: 'verify' }, table: nameOf(edit.before) }]
}
