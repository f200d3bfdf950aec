import { label, sameSet, sameTable, tableAt } from '../../../catalog/lookup.js'
import type { ForeignKey, Table } from '../../../catalog/model.js'
import { foreignKeyClause } from '../../../catalog/standard-sql.js'
import { keyChanges } from '../../../changes/draft/reshape.js'
import { restoreNames } from '../partition-names.js'
import { alter, commentOn, syntax } from '../syntax.js'
import { type Mirror, replacing, validation } from './mirror.js'
import { inEachPartition, leafKeys, NAMES } from './partition-mirrors.js'
import type { Renames } from './renames.js'
import { finalColumnName, newColumnName, type Shape } from './shape.js'
import { locking, RETIRED, renaming, transaction } from './step.js'

const { quote } = syntax

/** From this version a partitioned table takes a foreign key that is `not valid`. */
const UNCHECKED_ON_PARENTS = 18

interface KeyCopy {
  readonly table: Table
  readonly old: ForeignKey
  /** As it will be, under the names of the old columns. */
  readonly key: ForeignKey
  readonly mirror: string
}

export function foreignKeyMirror(shape: Shape, renames: Renames, copy: KeyCopy): Mirror {
  return hasLastingIndex(shape, copy.key) ? beforeCutOver(shape, copy) : atCutOver(shape, renames, copy)
}

/**
 * Whether a mirror could rest on an index that outlasts the cut-over. That of an old primary key goes, and a
 * partitioned table gets its new one only then.
 */
function hasLastingIndex({ draft, edits }: Shape, key: ForeignKey): boolean {
  const { partitionKey, isPartition } = tableAt(draft.catalog, key.target) ?? {}
  if (partitionKey || isPartition) return false
  const target = edits.find(({ before }) => sameTable(before, key.target))
  return !(
    target &&
    keyChanges(target) &&
    sameSet(key.targetColumns, target.before.primaryKey?.columns ?? [])
  )
}

function isUnchecked({ options }: ForeignKey): boolean {
  return options?.includes('not valid') === true
}

function addUnchecked(table: Table, key: ForeignKey): string {
  return alter(table, `add ${foreignKeyClause(syntax, key)}${isUnchecked(key) ? '' : ' not valid'}`)
}

/** Whether the partitions must get the foreign key one by one, before their parent. */
function goesByPartition({ draft }: Shape, { table, key }: KeyCopy): boolean {
  return (
    table.partitionKey !== undefined && draft.catalog.version[0] < UNCHECKED_ON_PARENTS && !isUnchecked(key)
  )
}

/** The foreign key on the columns that `nameOf` gives. */
function onColumns(shape: Shape, { table, key }: KeyCopy, nameOf: typeof newColumnName): ForeignKey {
  const here = (column: string): string => nameOf(shape, table, column)
  const targetColumns = key.targetColumns.map((column) => nameOf(shape, key.target, column))
  return { ...key, columns: key.columns.map(here), clears: key.clears?.map(here), targetColumns }
}

function beforeCutOver(shape: Shape, copy: KeyCopy): Mirror {
  const { table, old, key, mirror } = copy
  const name = key.name as string
  const tables = [key.target, table]
  // `set constraints` names only the original, so the copy of one that can be deferred always is.
  const defers = /^deferrable(?! initially)/.test(key.options ?? '')
  const options = defers ? key.options?.replace('deferrable', 'deferrable initially deferred') : key.options
  const shadowed = { ...onColumns(shape, copy, newColumnName), name: mirror, options }
  const reason = `Adds a copy of the foreign key ${name} to ${label(table)}, so far for new writes only.`
  const whole: Mirror = {
    kind: 'foreign key',
    tables,
    build: [
      transaction(
        'validate',
        reason,
        [addUnchecked(table, shadowed)],
        locking('share row exclusive', tables),
      ),
      ...(isUnchecked(key) ? [] : [validation('validate', table, mirror, `the copy of ${name}`)]),
    ],
    ...replacing(table, old, mirror),
    promote: [
      renaming('constraint', table, mirror, name),
      ...(defers ? [alter(table, `alter constraint ${quote(name)} deferrable initially immediate`)] : []),
      ...commentOn(table, key),
    ],
  }
  if (!goesByPartition(shape, copy)) return whole
  const clause = foreignKeyClause(syntax, shadowed)
  const leaves = leafKeys(table, mirror, clause, key.target)
  const attach = [alter(table, `add ${clause}`)]
  const build = [inEachPartition('validate', reason, leaves, attach, locking('access exclusive', tables))]
  return { ...whole, build, abort: [...whole.abort, leaves.drop] }
}

/** The original guards the rows until the cut-over, which adds the new one unchecked. The cleanup checks it. */
function atCutOver(shape: Shape, renames: Renames, copy: KeyCopy): Mirror {
  const { table, old, key, mirror } = copy
  const name = key.name as string
  const tables = [key.target, table]
  const finalName = renames.newName(table, name)
  const common = { kind: 'foreign key', tables, build: [], ...replacing(table, old) } as const
  if (!goesByPartition(shape, copy)) {
    const cleanup = isUnchecked(key)
      ? []
      : [validation('cleanup', table, finalName, `the foreign key ${name}`)]
    return { ...common, promote: [addUnchecked(table, key), ...commentOn(table, key)], cleanup }
  }
  const inLeaves = (as: ForeignKey): ReturnType<typeof leafKeys> =>
    leafKeys(table, mirror, foreignKeyClause(syntax, { ...as, name: mirror }), key.target)
  const final = onColumns(shape, copy, finalColumnName)
  const attach = [
    alter(table, `add ${foreignKeyClause(syntax, final)}`),
    ...commentOn(table, key),
    ...restoreNames([{ kind: 'foreign key', table, from: old.name, to: name }], NAMES, RETIRED),
    ...(finalName === name ? [] : [renaming('constraint', table, name, finalName)]),
  ]
  const reason = `Checks every row of ${label(table)} against the foreign key ${name}.`
  const cleanup = [
    inEachPartition('cleanup', reason, inLeaves(final), attach, locking('access exclusive', tables)),
  ]
  return { ...common, promote: [inLeaves(key).add], cleanup }
}
