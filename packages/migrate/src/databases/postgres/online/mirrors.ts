import type { TableName } from '@keywright/sql/internal'
import { columnOf, label, sameSet, sameTable } from '../../../catalog/lookup.js'
import type { Check, ForeignKey } from '../../../catalog/model.js'
import { firstGroup, is, type Splice, splice, type Token } from '../../../catalog/sql-text/tokens.js'
import { columnList, fitName, foreignKeyClause } from '../../../catalog/standard-sql.js'
import { type Edit, foreignKeyWork, keyChanges, missingFrom } from '../../../changes/draft/reshape.js'
import { type OnlineStep, WORK } from '../../online.js'
import { alter, beside, comment, commentOn, syntax, tokenize } from '../syntax.js'
import { type BuiltIndex, builtIndexes } from './facts.js'
import { constantOf } from './filling.js'
import type { Original } from './originals.js'
import { newColumnName, pairsIn, type Shape } from './shape.js'
import { locking, renaming, retired, transaction } from './step.js'

const { quote } = syntax

/** An index or a constraint of the new shape, which is built under a name of its own beside the one it replaces. */
export interface Mirror {
  readonly kind: 'index' | 'check' | 'foreign key'
  /** The tables that dropping or adding it locks. */
  readonly tables: readonly TableName[]
  readonly build: readonly OnlineStep[]
  readonly original?: Original | undefined
  /** At the cut-over: what removes the original, and what puts the mirror in its place. */
  readonly retire?: readonly string[]
  readonly promote: readonly string[]
  readonly cleanup?: readonly OnlineStep[]
  readonly abort: readonly string[]
  readonly replaces?: BuiltIndex | undefined
}

/** In the order of their making: foreign keys rest on indexes, so they come last and go first. */
export function mirrorsOf(shape: Shape): Mirror[] {
  let count = 0
  const name = (original: string): string => fitName(`${WORK}_${++count}_${original}`)
  return [
    ...shape.edits.flatMap((edit) => [...indexes(shape, edit, name), ...checks(shape, edit, name)]),
    ...foreignKeyWork(shape.draft.catalog, shape.edits).flatMap(({ table, drop, add }) =>
      add.map((key, at) => foreignKey(shape, table, drop[at] as ForeignKey, key, name(key.name as string))),
    ),
  ]
}

/** SQL that PostgreSQL wrote, with each column replaced by its shadow. */
function shadowed(shape: Shape, table: TableName, sql: string): string {
  const pairs = pairsIn(shape, table)
  const visit = (list: readonly Token[]): Splice[] =>
    list.flatMap((token, at) => {
      const pair = /word|name/.test(token.kind) && pairs.find(({ old }) => old.name === token.text)
      const isCall = list[at + 1]?.kind === 'group' && list[at + 1]?.start === token.end
      const isOther = isCall || is(list[at - 1], '::', '.', 'collate', 'using') || is(list[at + 1], '.')
      return pair && !isOther ? { ...token, text: quote(pair.shadow.name) } : visit(token.children)
    })
  return splice(sql, visit(tokenize(sql)))
}

/** An index's definition from `using` on. */
function bodyOf({ statement: definition, tablespace }: BuiltIndex): string {
  const tokens = tokenize(definition)
  const where = tokens.find((token) => is(token, 'where'))?.start ?? definition.length
  const stored = tablespace === undefined ? '' : ` tablespace ${quote(tablespace)} `
  const start = tokens.find((token) => is(token, 'using'))?.start
  return definition.slice(start, where) + stored + definition.slice(where)
}

interface NewIndex extends Pick<BuiltIndex, 'name' | 'unique' | 'constraint' | 'primary'> {
  readonly body: string
}

function indexes(shape: Shape, edit: Edit, name: (original: string) => string): Mirror[] {
  const { before: table, after } = edit
  const existing = builtIndexes(table)
  const mirror = (index: NewIndex, old?: BuiltIndex): Mirror =>
    indexMirror(table, name(index.name), index, old)
  const on = (columns: readonly string[]): string => `using btree (${columnList(syntax, columns)})`
  const mirrors = existing.flatMap((old) => {
    const body = shadowed(shape, table, bodyOf(old))
    return body === bodyOf(old) ? [] : mirror({ ...old, body }, old)
  })
  if (keyChanges(edit) && after.primaryKey) {
    const old = existing.find(({ primary }) => primary)
    const template = old ? bodyOf(old) : ''
    const body = on(after.primaryKey.columns) + template.slice(firstGroup(tokenize(template))?.end)
    const key = { name: after.primaryKey.name as string, unique: true, constraint: true, primary: true, body }
    mirrors.push(mirror(key, old))
  }
  for (const index of missingFrom(after.indexes, table.indexes)) {
    mirrors.push(mirror({ ...index, name: index.name as string, primary: false, body: on(index.columns) }))
  }
  return mirrors
}

function indexMirror(table: TableName, mirror: string, index: NewIndex, old: BuiltIndex | undefined): Mirror {
  const name = quote(index.name)
  const create = `create ${index.unique ? 'unique ' : ''}index concurrently ${quote(mirror)} on ${syntax.table(table)} ${index.body}`
  const reason = `Builds the index that will be ${index.name} of ${label(table)}.`
  const step = transaction('validate', reason, [create], 'share update exclusive')
  const kind = index.primary ? 'primary key' : 'unique'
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
    build: [{ ...step, action: { kind: 'index', index: beside(table, mirror) } }],
    ...(old && removalOf(table, old)),
    promote: [
      index.constraint
        ? alter(table, `add constraint ${name} ${kind} using index ${quote(mirror)}`)
        : renaming('index', table, mirror, index.name),
      ...comment(`index ${beside(table, index.name)}`, old?.indexComment),
      ...comment(`constraint ${name} on ${syntax.table(table)}`, old?.comment),
      ...(old?.clustered ? [alter(table, `cluster on ${name}`)] : []),
      ...(old?.replicaIdentity ? [alter(table, `replica identity using index ${name}`)] : []),
    ],
    abort: [`drop index if exists ${beside(table, mirror)}`],
  }
}

/**
 * Deleting an index's file takes time in proportion to its size, so a plain index only gives up its name at the
 * cut-over. A unique, partial or computed one has to go then, as it could refuse rows whose old column is null.
 */
function removalOf(
  table: TableName,
  { name, unique, computed, constraint }: BuiltIndex,
): Pick<Mirror, 'retire' | 'cleanup'> {
  if (constraint) return { retire: [dropConstraint(table, name)] }
  if (unique || computed) return { retire: [`drop index if exists ${beside(table, name)}`] }
  const drop = `drop index concurrently if exists ${beside(table, retired(name))}`
  const reason = `Drops the index that was ${name} of ${label(table)}.`
  const step = transaction('cleanup', reason, [drop], 'share update exclusive')
  return {
    retire: [`alter index if exists ${beside(table, name)} rename to ${quote(retired(name))}`],
    cleanup: [{ ...step, action: { kind: 'drop-index' } }],
  }
}

function validation(phase: OnlineStep['phase'], table: TableName, name: string, what: string): OnlineStep {
  const sql = [alter(table, `validate constraint ${quote(name)}`)]
  const reason = `Checks every row of ${label(table)} against ${what}.`
  return transaction(phase, reason, sql, 'share update exclusive')
}

/** The columns, as they will be, that still allow nulls before the cut-over but not after it. */
export function becomingRequired(shape: Shape, edit: Edit): string[] {
  return edit.after.columns.flatMap((column) => {
    const name = newColumnName(shape, edit.before, column.name)
    const old = columnOf(edit.before, name)
    const allowsNull = old ? old.nullable : name !== column.name || constantOf(edit, column) === undefined
    return allowsNull && !column.nullable ? name : []
  })
}

function dropConstraint(table: TableName, name: string): string {
  return alter(table, `drop constraint if exists ${quote(name)}`)
}

/** The parts of a mirror that replaces this constraint, by `copy` if it has one before the cut-over. */
function replacing(
  table: TableName,
  old: Check | ForeignKey,
  copy?: string,
): Pick<Mirror, 'original' | 'retire' | 'abort'> {
  const name = old.name as string
  return {
    original: { kind: 'constraint', table, name, definition: old.definition as string, copy },
    retire: [dropConstraint(table, name)],
    abort: copy === undefined ? [] : [dropConstraint(table, copy)],
  }
}

function checks(shape: Shape, edit: Edit, name: (original: string) => string): Mirror[] {
  const table = edit.before
  const check = (mirror: string, what: string, definition: string): Omit<Mirror, 'promote'> => {
    const unchecked = / NOT (VALID|ENFORCED)$/.test(definition)
    const add = alter(table, `add constraint ${quote(mirror)} ${definition}${unchecked ? '' : ' not valid'}`)
    const lock = locking('access exclusive', [table])
    return {
      kind: 'check',
      tables: [table],
      build: [
        transaction('validate', `Holds further writes to ${label(table)} to ${what}.`, [add], lock),
        ...(unchecked ? [] : [validation('validate', table, mirror, what)]),
      ],
      abort: [dropConstraint(table, mirror)],
    }
  }
  // A validated check spares `set not null` its scan.
  const required = becomingRequired(shape, edit).map((column) => `${quote(column)} is not null`)
  const notNull =
    required.length > 0 && check(name('not_null'), 'the ban on nulls', `check (${required.join(' and ')})`)
  return [
    ...(notNull ? [{ ...notNull, promote: notNull.abort }] : []),
    ...table.checks.flatMap((old): Mirror[] => {
      const definition = shadowed(shape, table, old.definition)
      if (definition === old.definition) return []
      const mirror = name(old.name as string)
      const copy = check(mirror, `a copy of the check ${old.name}`, definition)
      const promote = [renaming('constraint', table, mirror, old.name as string), ...commentOn(table, old)]
      return [{ ...copy, ...replacing(table, old, mirror), promote }]
    }),
  ]
}

function foreignKey(
  shape: Shape,
  table: TableName,
  old: ForeignKey,
  key: ForeignKey,
  mirror: string,
): Mirror {
  const name = key.name as string
  const here = (column: string): string => newColumnName(shape, table, column)
  const unchecked = key.options?.includes('not valid')
  const add = (as: ForeignKey): string =>
    alter(table, `add ${foreignKeyClause(syntax, as)}${unchecked ? '' : ' not valid'}`)
  const what = `the foreign key ${key.name}`
  const tables = [key.target, table]
  const target = shape.edits.find(({ before }) => sameTable(before, key.target))
  // A mirror would rest on the index of the old primary key, which goes. The original guards the rows until then.
  if (target && keyChanges(target) && sameSet(key.targetColumns, target.before.primaryKey?.columns ?? [])) {
    const cleanup = unchecked ? [] : [validation('cleanup', table, name, what)]
    const promote = [add(key), ...commentOn(table, key)]
    return { kind: 'foreign key', tables, build: [], ...replacing(table, old), promote, cleanup }
  }
  // `set constraints` names only the original, so the copy of one that can be deferred always is.
  const defers = /^deferrable(?! initially)/.test(key.options ?? '')
  const copy = add({
    ...key,
    options: defers ? key.options?.replace('deferrable', 'deferrable initially deferred') : key.options,
    name: mirror,
    columns: key.columns.map(here),
    clears: key.clears?.map(here),
    targetColumns: key.targetColumns.map((column) => newColumnName(shape, key.target, column)),
  })
  const reason = `Holds further writes to ${label(table)} to a copy of ${what}.`
  return {
    kind: 'foreign key',
    tables,
    build: [
      transaction('validate', reason, [copy], locking('share row exclusive', tables)),
      ...(unchecked ? [] : [validation('validate', table, mirror, `the copy of ${key.name}`)]),
    ],
    ...replacing(table, old, mirror),
    promote: [
      renaming('constraint', table, mirror, name),
      ...(defers ? [alter(table, `alter constraint ${quote(name)} deferrable initially immediate`)] : []),
      ...commentOn(table, key),
    ],
  }
}
