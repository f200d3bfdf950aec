import { label, nameOf } from '../../../catalog/lookup.js'
import type { Table } from '../../../catalog/model.js'
import { treeOf } from '../../../catalog/partitions.js'
import { firstGroup } from '../../../catalog/sql-text/tokens.js'
import { rowGuard } from '../../../changes/draft/guards.js'
import type { Edit } from '../../../changes/draft/reshape.js'
import type { Step } from '../../../changes/draft/step.js'
import type { OnlineStep } from '../../online.js'
import { syntax, tokenize } from '../syntax.js'
import { ownRows } from './children.js'
import { reactionsOf } from './facts.js'
import { fillingsOf } from './filling.js'
import { newColumnsIn, type Shape } from './shape.js'
import { transaction } from './step.js'

const { quote } = syntax

/** Whether a backfill of this table would set off something of the user's. */
export function reactsToUpdates(table: Table): boolean {
  return reactionsOf(table).some(({ onUpdate, enabled }) => onUpdate && enabled !== 'D')
}

/** A check that is `not valid` lets old rows stay, but not be updated. */
export function uncheckedRows(shape: Shape, edit: Edit): Step[] {
  const table = edit.before
  const checks = fillingsOf(shape, edit).length > 0 ? table.checks : []
  return checks
    .filter(({ definition }) => definition.endsWith(' NOT VALID'))
    .map(({ name, definition }) =>
      rowGuard(syntax, table, [], {
        expected: `Checks that every row of ${label(table)} passes ${name}.`,
        problem: `Rows of ${label(table)} break the check ${name}, so their new columns could not be filled. Mend them or drop it first.`,
        where: `not ${firstGroup(tokenize(definition))?.text}`,
      }),
    )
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
  const sql = `update ${ownRows(shape, table)} as t set ${values.join(', ')}\nwhere (${pending})`
  const reacts = (each: Table): boolean => (each === table || !!each.isPartition) && reactsToUpdates(each)
  const names = fillings.map(({ column }) => column.name)
  return [
    {
      ...transaction('backfill', `Fills ${label(table, names.join(', '))}, in batches.`, [sql], 'row locks'),
      action: { kind: 'batches', source, mutesTriggers: treeOf(shape.draft.catalog, table).some(reacts) },
      kind: 'data',
      table: nameOf(table),
      rewrites: true,
    },
  ]
}

export function analyze(shape: Shape, edit: Edit): OnlineStep[] {
  const columns = newColumnsIn(shape, edit)
  if (columns.length === 0) return []
  const sql = `analyze ${syntax.table(edit.before)} (${columns.map(({ name }) => quote(name)).join(', ')})`
  const reason = `Gathers statistics on the new columns of ${label(edit.before)}.`
  return [transaction('validate', reason, [sql], 'share update exclusive')]
}

export function compare(shape: Shape, edit: Edit, phase: OnlineStep['phase']): OnlineStep[] {
  const wrong = fillingsOf(shape, edit).flatMap((filling) => (filling.wrong ? `(${filling.wrong})` : []))
  if (wrong.length === 0) return []
  const sql = `select count(*) from ${ownRows(shape, edit.before)} as t where ${wrong.join(' or ')}`
  const reason = `Checks that the old and the new columns agree in every row of ${label(edit.before)}.`
  const step = transaction(phase, reason, [sql], 'none')
  return [{ ...step, kind: 'guard', action: { kind: 'verify' }, table: nameOf(edit.before) }]
}
