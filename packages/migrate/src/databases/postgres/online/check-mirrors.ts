import { columnOf, label } from '../../../catalog/lookup.js'
import { depthOf, descendantsOf, isParent } from '../../../catalog/partitions.js'
import type { Edit } from '../../../changes/draft/reshape.js'
import { alter, commentOn, syntax } from '../syntax.js'
import { constantOf } from './filling.js'
import { dropConstraint, type Mirror, type NameMirror, replacing, shadowed, validation } from './mirror.js'
import { editsAbove, newColumnName, type Shape } from './shape.js'
import { locking, renaming, transaction } from './step.js'

const { quote } = syntax

/** The columns, as they will be, that still allow nulls before the cut-over but not after it. A partition has only those that its parent has not. */
export function becomingRequired(shape: Shape, edit: Edit): string[] {
  const above = edit.before.isPartition
    ? editsAbove(shape, edit.before).flatMap((parent) => requiredIn(shape, parent))
    : []
  return requiredIn(shape, edit).filter((name) => !above.includes(name))
}

function requiredIn(shape: Shape, edit: Edit): string[] {
  return edit.after.columns.flatMap((column) => {
    const name = newColumnName(shape, edit.before, column.name)
    const old = columnOf(edit.before, name)
    const allowsNull = old ? old.nullable : name !== column.name || constantOf(edit, column) === undefined
    return allowsNull && !column.nullable ? name : []
  })
}

export function checkMirrors(shape: Shape, edit: Edit, name: NameMirror): Mirror[] {
  const table = edit.before
  const { catalog } = shape.draft
  const heirs = descendantsOf(catalog, table)
    .filter(({ isPartition }) => !isPartition)
    .sort((a, b) => depthOf(catalog, a) - depthOf(catalog, b))
  const check = (mirror: string, what: string, definition: string): Omit<Mirror, 'promote'> => {
    const unchecked = / NOT (VALID|ENFORCED)$/.test(definition)
    const add = alter(table, `add constraint ${quote(mirror)} ${definition}${unchecked ? '' : ' not valid'}`)
    const lock = locking('access exclusive', [table])
    return {
      kind: 'check',
      tables: [table],
      build: [
        transaction('validate', `Adds ${what} to ${label(table)}, so far for new writes only.`, [add], lock),
        ...(unchecked ? [] : [validation('validate', table, mirror, what)]),
      ],
      abort: [dropConstraint(table, mirror)],
    }
  }
  // A validated check spares `set not null` its scan.
  const required = becomingRequired(shape, edit).map((column) => `${quote(column)} is not null`)
  // A table that begins to inherit meanwhile has no trigger, and must still take its rows.
  const reach = !table.partitionKey && isParent(catalog, table) ? ' no inherit' : ''
  const notNull =
    required.length > 0 &&
    check(
      name('not_null'),
      'a not-null check on the new columns',
      `check (${required.join(' and ')})${reach}`,
    )
  return [
    ...(notNull ? [{ ...notNull, promote: notNull.abort }] : []),
    ...table.checks.flatMap((old): Mirror[] => {
      const definition = shadowed(shape, table, old.definition)
      if (definition === old.definition) return []
      const mirror = name(old.name as string)
      const copy = check(mirror, `a copy of the check ${old.name}`, definition)
      const promote = [renaming('constraint', table, mirror, old.name as string), ...commentOn(table, old)]
      // A table that inherits the check may have declared it too.
      const holders = [table, ...(/ NO INHERIT( NOT \w+)?$/.test(old.definition) ? [] : heirs)]
      const retire = holders.map((each) => dropConstraint(each, old.name as string))
      return [{ ...copy, ...replacing(table, old, mirror), retire, promote }]
    }),
  ]
}
