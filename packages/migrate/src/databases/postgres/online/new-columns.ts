import { columnOf, label } from '../../../catalog/lookup.js'
import { descendantsOf } from '../../../catalog/partitions.js'
import { droppedTriggers, type Edit } from '../../../changes/draft/reshape.js'
import { startsVersions } from '../../../changes/versions/version-trigger.js'
import type { OnlineStep } from '../../online.js'
import { alter, alterColumn, comment, syntax } from '../syntax.js'
import { whilePartition } from './children.js'
import { constantOf } from './filling.js'
import { addedIn, newColumnsIn, type Pair, pairsIn, type Shape } from './shape.js'
import { locking, transaction } from './step.js'

const { quote } = syntax

export function addColumns(shape: Shape, edit: Edit): OnlineStep {
  const table = edit.before
  const partitions = descendantsOf(shape.draft.catalog, table).filter(({ isPartition }) => isPartition)
  const columns = newColumnsIn(shape, edit)
  const sql = [
    ...columns.map((column) => {
      const constant = addedIn(edit).includes(column) ? constantOf(edit, column) : undefined
      const filled = constant === undefined ? '' : ` not null default ${constant}`
      return alter(table, `add column ${quote(column.name)} ${syntax.typeOf(column)}${filled}`)
    }),
    ...[table, ...partitions].flatMap((each) =>
      whilePartition(each, pairsIn(shape, each).flatMap(copyDetails)),
    ),
  ]
  const reason =
    columns.length > 0
      ? `Adds ${columns.map(({ name }) => name).join(', ')} to ${label(table)}.`
      : `Copies the grants, settings and comments that the columns have in ${label(table)}.`
  const undo = columns.map(({ name }) => alter(table, `drop column if exists ${quote(name)}`))
  return { ...transaction('expand', reason, sql, locking('access exclusive', [table])), undo }
}

function copyDetails({ table, old, shadow }: Pair): string[] {
  const { grants = [], settings = [] } = old
  const name = quote(shadow.name)
  return [
    ...grants.map(({ privilege, to }) => `grant ${privilege} (${name}) on ${syntax.table(table)} to ${to}`),
    ...settings.map((setting) => alterColumn(table, shadow.name, setting)),
    ...comment(`column ${syntax.table(table)}.${name}`, old.comment),
  ]
}

/** Where the new application writes its keys to the old column, `generated always` would refuse them. */
export function acceptKeys(shape: Shape, { before: table, after }: Edit): OnlineStep[] {
  return table.columns.flatMap(({ name, generator }) => {
    const refuses = generator?.kind === 'identity' && generator.always && !columnOf(after, name)?.generator
    if (!refuses || pairsIn(shape, table).some(({ old, twoWay }) => twoWay && old.name === name)) return []
    const set = (when: string): string[] => [alterColumn(table, name, `set generated ${when}`)]
    const reason = `Lets ${label(table, name)} take the new application's keys.`
    const step = transaction('expand', reason, set('by default'), locking('access exclusive', [table]))
    return { ...step, undo: set('always') }
  })
}

/** The new application takes its rows to start at version 1, and it runs before the cut-over drops that trigger. */
export function pauseFirstVersions(edit: Edit): OnlineStep[] {
  const table = edit.before
  return droppedTriggers(edit)
    .filter((trigger) => startsVersions(trigger) && !trigger.disabled)
    .map(({ name }) => {
      const set = (state: string): string[] => [alter(table, `${state} trigger ${quote(name)}`)]
      const reason = `Lets new rows of ${label(table)} start at version 1.`
      const step = transaction('expand', reason, set('disable'), locking('access exclusive', [table]))
      return { ...step, undo: set('enable') }
    })
}
