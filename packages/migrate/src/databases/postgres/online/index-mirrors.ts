import { label } from '../../../catalog/lookup.js'
import type { Table } from '../../../catalog/model.js'
import { afterColumns, firstGroup, is } from '../../../catalog/sql-text/tokens.js'
import { columnList } from '../../../catalog/standard-sql.js'
import { type Edit, keyChanges, missingFrom } from '../../../changes/draft/reshape.js'
import { alter, beside, comment, syntax, tokenize } from '../syntax.js'
import { type BuiltIndex, builtIndexes } from './facts.js'
import { dropConstraint, type Mirror, type NameMirror, shadowed } from './mirror.js'
import { inEachPartition, leafIndexes, nonePending } from './partition-mirrors.js'
import type { Shape } from './shape.js'
import { locking, renaming, retired, transaction } from './step.js'

const { quote } = syntax

/** An index's definition from `using` on. */
function bodyOf({ statement: definition, tablespace }: BuiltIndex): string {
  const tokens = tokenize(definition)
  const where = tokens.find((token) => is(token, 'where'))?.start ?? definition.length
  const stored = tablespace === undefined ? '' : ` tablespace ${quote(tablespace)} `
  const start = tokens.find((token) => is(token, 'using'))?.start
  return definition.slice(start, where) + stored + definition.slice(where)
}

interface NewIndex extends Pick<BuiltIndex, 'name' | 'columns' | 'unique' | 'constraint' | 'primary'> {
  readonly body: string
}

export function indexMirrors(shape: Shape, edit: Edit, name: NameMirror): Mirror[] {
  const { before: table, after } = edit
  const existing = builtIndexes(table)
  const mirror = (index: NewIndex, old?: BuiltIndex): Mirror =>
    indexMirror(shape, { table, mirror: name(index.name), index, old })
  const on = (columns: readonly string[]): string => `using btree (${columnList(syntax, columns)})`
  const mirrors = existing.flatMap((old) => {
    const body = shadowed(shape, table, bodyOf(old))
    return body === bodyOf(old) ? [] : mirror({ ...old, body }, old)
  })
  if (keyChanges(edit) && after.primaryKey) {
    const old = existing.find(({ primary }) => primary)
    const template = old ? bodyOf(old) : ''
    const body = on(after.primaryKey.columns) + template.slice(firstGroup(tokenize(template))?.end)
    const { name: keyName, columns } = after.primaryKey
    const key = { name: keyName as string, columns, unique: true, constraint: true, primary: true, body }
    mirrors.push(mirror(key, old))
  }
  for (const index of missingFrom(after.indexes, table.indexes)) {
    mirrors.push(mirror({ ...index, name: index.name as string, primary: false, body: on(index.columns) }))
  }
  // The partitions' indexes for a primary key stay loose until the cut-over, so another mirror could take them up.
  const isLast = ({ catchUp }: Mirror): number => Number(catchUp !== undefined)
  return mirrors.sort((a, b) => isLast(a) - isLast(b))
}

interface IndexCopy {
  readonly table: Table
  readonly mirror: string
  readonly index: NewIndex
  readonly old: BuiltIndex | undefined
}

type Building = Pick<Mirror, 'build' | 'catchUp' | 'promote' | 'abort'>

function indexMirror(shape: Shape, copy: IndexCopy): Mirror {
  const { table, mirror, index, old } = copy
  const name = quote(index.name)
  const reason = `Builds the index that will be ${index.name} of ${label(table)}.`
  const building = table.partitionKey ? inPartitions(shape, copy, reason) : concurrently(copy, reason)
  return {
    kind: 'index',
    tables: [table],
    replaces: old,
    original: old && {
      kind: 'index',
      table,
      name: old.name,
      definition: old.statement,
      ...(old.unique && { replicaIdentity: old.replicaIdentity }),
      copy: index.primary ? undefined : mirror,
    },
    ...building,
    ...(old && removalOf(table, old)),
    promote: [
      ...building.promote,
      ...comment(`index ${beside(table, index.name)}`, old?.indexComment),
      ...comment(`constraint ${name} on ${syntax.table(table)}`, old?.comment),
      ...(old?.clustered ? [alter(table, `cluster on ${name}`)] : []),
      ...(old?.replicaIdentity ? [alter(table, `replica identity using index ${name}`)] : []),
    ],
  }
}

function kindOf({ primary }: NewIndex): string {
  return primary ? 'primary key' : 'unique'
}

function concurrently({ table, mirror, index }: IndexCopy, reason: string): Building {
  const create = `create ${index.unique ? 'unique ' : ''}index concurrently ${quote(mirror)} on ${syntax.table(table)} ${index.body}`
  const step = transaction('validate', reason, [create], 'share update exclusive')
  return {
    build: [{ ...step, action: { kind: 'index', index: beside(table, mirror) } }],
    promote: [
      index.constraint
        ? alter(table, `add constraint ${quote(index.name)} ${kindOf(index)} using index ${quote(mirror)}`)
        : renaming('index', table, mirror, index.name),
    ],
    abort: [`drop index if exists ${beside(table, mirror)}`],
  }
}

/** Once the parent has the mirror, a new partition gets it too. But a table has one primary key, so that waits for the cut-over. */
function inPartitions(shape: Shape, copy: IndexCopy, reason: string): Building {
  const { table, mirror, index } = copy
  const leaves = leafIndexes(table, mirror, index.unique, index.body)
  const constrain = (name: string, definition: string): string[] => [
    leaves.constrain(kindOf(index)),
    alter(table, `add constraint ${quote(name)} ${definition}`),
  ]
  if (index.primary) {
    return {
      build: [inEachPartition('validate', reason, leaves)],
      catchUp: [
        inEachPartition('cut-over', `Builds ${index.name} in any new partition of ${label(table)}.`, leaves),
      ],
      promote: [nonePending(leaves), ...constrain(index.name, constraintOf(copy))],
      abort: [leaves.drop],
    }
  }
  const attach = index.constraint
    ? constrain(mirror, shadowed(shape, table, constraintOf(copy)))
    : [
        `create ${index.unique ? 'unique ' : ''}index ${quote(mirror)} on ${syntax.table(table)} ${index.body}`,
      ]
  const drop = index.constraint
    ? dropConstraint(table, mirror)
    : `drop index if exists ${beside(table, mirror)}`
  return {
    build: [inEachPartition('validate', reason, leaves, attach, locking('access exclusive', [table]))],
    promote: [renaming('index', table, mirror, index.name)],
    abort: [drop, leaves.drop],
  }
}

/** A primary or unique key as `add constraint` takes it, under the names of the old columns. */
function constraintOf({ index, old }: IndexCopy): string {
  const nulls = /^UNIQUE NULLS NOT DISTINCT/.test(old?.definition ?? '') ? ' nulls not distinct' : ''
  return [
    `${kindOf(index)}${nulls} (${columnList(syntax, index.columns)})${afterColumns(old?.definition ?? '', tokenize)}`,
    ...(old?.storage ? [`with (${old.storage})`] : []),
    ...(old?.tablespace ? [`using index tablespace ${quote(old.tablespace)}`] : []),
  ].join(' ')
}

/**
 * Deleting an index's file takes time in proportion to its size, so a plain index only gives up its name at the
 * cut-over. A unique, partial or computed one has to go then, as it could refuse rows whose old column is null.
 */
function removalOf(
  table: Table,
  { name, unique, computed, constraint }: BuiltIndex,
): Pick<Mirror, 'retire' | 'cleanup'> {
  if (constraint) return { retire: [dropConstraint(table, name)] }
  if (unique || computed) return { retire: [`drop index if exists ${beside(table, name)}`] }
  const retire = [`alter index if exists ${beside(table, name)} rename to ${quote(retired(name))}`]
  // That of a partitioned table cannot be dropped concurrently, and goes with its old column.
  if (table.partitionKey) return { retire }
  const drop = `drop index concurrently if exists ${beside(table, retired(name))}`
  const reason = `Drops the index that was ${name} of ${label(table)}.`
  const step = transaction('cleanup', reason, [drop], 'share update exclusive')
  return {
    retire,
    cleanup: [{ ...step, action: { kind: 'drop-index' } }],
  }
}
