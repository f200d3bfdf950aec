// The guards of references that hold their keys as text, in arrays, or in only some rows.
import { label } from '../catalog/lookup.js'
import { conditionLabel, type Place, placeLabel, type RowCondition } from '../catalog/references.js'
import { isArray } from '../catalog/types.js'
import type { Syntax } from '../engine/engine.js'
import { rowGuard } from './guards.js'
import { meets, meetsNone, readKey, rowAs, valuesIn } from './held-keys.js'
import type { Step } from './model.js'

/** Whether the row `t` holds a value that is a key of a row, or with `not` one that is none. */
function holdsValue(syntax: Syntax, holder: Place, key: Place, test: 'exists' | 'not exists'): string {
  const { value, rows } = valuesIn(syntax, holder.column)
  const match = `${rowAs(syntax, 'p')(key.column.name)} = ${readKey(syntax, value, holder.column, key.column)}`
  const found = `${value} is not null and ${test} (select 1 from ${syntax.table(key.table)} as p where ${match})`
  return rows ? `exists (select 1 from ${rows} where ${found})` : found
}

export function noStrays(syntax: Syntax, holder: Place, key: Place, where: RowCondition | undefined): Step {
  const what = placeLabel(holder) + conditionLabel(where)
  const narrowing = where ? '' : ' If only some rows refer to it, add a where to its --also.'
  const rows = where ? `${meets(syntax, where, rowAs(syntax, 't'))} and ` : ''
  return rowGuard(syntax, holder.table, [holder.column.name], {
    expected: `Checks that every ${what} finds its row in ${label(key.table)}.`,
    problem: `${what} has orphans: values that are no key of ${label(key.table)}. Fix or delete them first.${narrowing}`,
    where: rows + holdsValue(syntax, holder, key, 'not exists'),
  })
}

/** Keys are replaced element by element, which keeps the shape of plain lists only. */
export function onlyLists(syntax: Syntax, { table, column }: Place): Step[] {
  if (!syntax.arrays || !isArray(column)) return []
  const what = label(table, column.name)
  return [
    rowGuard(syntax, table, [column.name], {
      expected: `Checks that every ${what} is a plain list.`,
      problem: `${what} holds arrays that have several dimensions or do not start at 1. Make them plain lists first.`,
      where: syntax.arrays.isNoList(rowAs(syntax, 't')(column.name)),
    }),
  ]
}

/** A mistyped value would pick no row, and leave every link behind. `all` are the conditions of the column. */
export function conditionIsMet(
  syntax: Syntax,
  holder: Place,
  key: Place,
  where: RowCondition,
  all: readonly RowCondition[],
): Step {
  const { table, column } = holder
  const wanted = `${where.column.name}=${where.value}`
  const picked = `select 1 from ${syntax.table(table)} as o where ${meets(syntax, where, rowAs(syntax, 'o'))}`
  const others = meetsNone(syntax, all, rowAs(syntax, 't'))
  return rowGuard(syntax, table, [where.column.name, column.name], {
    expected: `Checks that ${wanted} picks rows of ${label(table)}.`,
    problem: `no row of ${label(table)} has ${wanted}, though other rows hold keys of ${label(key.table)}. Correct the value. If no row refers to ${label(key.table)}, use --leave ${placeLabel(holder)}.`,
    where: `not exists (${picked}) and ${others} and ${holdsValue(syntax, holder, key, 'exists')}`,
  })
}
