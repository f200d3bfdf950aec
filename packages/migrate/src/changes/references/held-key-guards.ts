// The guards of references that hold their keys as text, in arrays, or in only some rows.

import { isBookkeeping } from '../../catalog/bookkeeping.js'
import { label } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import {
  conditionLabel,
  conditionsOf,
  placeLabel,
  type RowCondition,
  stemsOf,
} from '../../catalog/references.js'
import type { Syntax } from '../../catalog/syntax.js'
import { isArray } from '../../catalog/types.js'
import type { Direction, Draft } from '../draft/draft.js'
import { rowGuard } from '../draft/guards.js'
import type { Step } from '../draft/step.js'
import { meets, meetsNone, readKey, rowAs, valuesIn } from './held-keys.js'

const ANY_TEXT: Column = { name: '', type: 'text', nullable: true }

/** Without a constraint, what looks like an orphan may refer to another table, and must not be deleted. */
export const ADD_A_WHERE = ' If only some rows refer to it, add a where to its --also.'

/** Whether the row `t` holds a value that is a key of a row, or with `not` one that is none. */
function holdsValue(syntax: Syntax, holder: Place, key: Place, test: 'exists' | 'not exists'): string {
  const { value, rows } = valuesIn(syntax, holder.column)
  const match = `${rowAs(syntax, 'p')(key.column.name)} = ${readKey(syntax, value, holder.column, key.column)}`
  const found = `${value} is not null and ${test} (select 1 from ${syntax.table(key.table)} as p where ${match})`
  return rows ? `exists (select 1 from ${rows} where ${found})` : found
}

export function noHeldOrphans(
  syntax: Syntax,
  holder: Place,
  key: Place,
  where: RowCondition | undefined,
): Step {
  const what = placeLabel(holder) + conditionLabel(where)
  const advice = where ? '' : ADD_A_WHERE
  const rows = where ? `${meets(syntax, where, rowAs(syntax, 't'))} and ` : ''
  return rowGuard(syntax, holder.table, [holder.column.name], {
    expected: `Checks that every ${what} finds its row in ${label(key.table)}.`,
    problem: `${what} has orphans: values that are no key of ${label(key.table)}. Fix or delete them first.${advice}`,
    where: rows + holdsValue(syntax, holder, key, 'not exists'),
  })
}

/** Keys are replaced element by element, which keeps the shape of plain lists only. */
export function guardLists(syntax: Syntax, direction: Direction, { table, column }: Place): void {
  if (!syntax.arrays || !isArray(column)) return
  const what = label(table, column.name)
  direction.guardRows(table, [column.name], {
    expected: `Checks that every ${what} is a plain list.`,
    problem: `${what} holds arrays that have several dimensions or do not start at 1. Make them plain lists first.`,
    where: syntax.arrays.isNoList(rowAs(syntax, 't')(column.name)),
  })
}

/** A mistyped value would pick no row, and leave every link behind. Rows that name another table are no sign of one. */
export function conditionIsMet(
  { syntax, catalog, links }: Draft,
  holder: Place,
  key: Place,
  where: RowCondition,
): Step {
  const { table, column } = holder
  const row = rowAs(syntax, 't')
  const wanted = `${where.column.name}=${where.value}`
  const picked = `select 1 from ${syntax.table(table)} as o where ${meets(syntax, where, rowAs(syntax, 'o'))}`
  const kind = syntax.fromText(syntax.toText(row(where.column.name), where.column), ANY_TEXT)
  const otherTables = new Set(
    catalog.tables.filter((each) => each !== key.table && !isBookkeeping(each)).flatMap(stemsOf),
  )
  const tests = [
    `not exists (${picked})`,
    meetsNone(syntax, conditionsOf(links, holder), row),
    `coalesce(lower(replace(${kind}, '_', '')), '') not in (${['-', ...otherTables].map(syntax.literal).join(', ')})`,
    holdsValue(syntax, holder, key, 'exists'),
  ]
  return rowGuard(syntax, table, [where.column.name, column.name], {
    expected: `Checks that ${wanted} picks rows of ${label(table)}.`,
    problem: `no row of ${label(table)} has ${wanted}, though other rows hold keys of ${label(key.table)}. Correct the value. If no row refers to ${label(key.table)}, use --leave ${placeLabel(holder)}.`,
    where: tests.join(' and '),
  })
}
