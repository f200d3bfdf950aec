import { columnOf, nameOf, sameList } from '../../catalog/lookup.js'
import type { Check, Column, Index, Table } from '../../catalog/model.js'
import { afterColumns, is, mentions } from '../../catalog/sql-text/tokens.js'
import { columnList } from '../../catalog/standard-sql.js'
import { type Edit, isLight, keyChanges } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import { describeEdit } from '../describe-edit.js'
import { shadowOf } from './shadow.js'
import { standard, tokenize } from './syntax.js'

const { quote } = standard

/** One statement, so that it happens wholly or not at all: shadows take their columns' places, under the same indexes. */
export function alterTable(edit: Edit): Step {
  const { before, after, values } = edit
  const leaving = leavingColumns(edit)
  const affected = ({ definition = '' }: { readonly definition?: string | undefined }): boolean => {
    const body = tokenize(definition).filter((token) => token.kind === 'group')
    return leaving.some(({ name }) => mentions(body, name))
  }
  const [oldIndexes, newIndexes] = [withBackingIndexes(before), withBackingIndexes(after)]
  // MySQL silently drops an index of its own making once a new one covers it. One that is added by name stays.
  const mayVanish = (index: Index): boolean =>
    (keyChanges(edit) || before.foreignKeys !== after.foreignKeys) &&
    !index.unique &&
    [...before.foreignKeys, ...after.foreignKeys].some((key) => sameList(key.columns, index.columns))
  const changing = (indexes: readonly Index[], others: readonly Index[]): Index[] =>
    indexes.filter(
      (index) =>
        affected(index) ||
        mayVanish(index) ||
        leaving.some(({ name }) => index.columns.includes(name)) ||
        !others.some((other) => other.name === index.name && sameList(other.columns, index.columns)),
    )
  const changedChecks = ({ checks }: Table, other: Table): Check[] =>
    checks.filter((check) => affected(check) || !other.checks.includes(check))
  const rekeyed = keyChanges(edit) || leaving.some(({ name }) => before.primaryKey?.columns.includes(name))
  const key = after.primaryKey
  const keyOptions = afterColumns(before.primaryKey?.definition ?? '', tokenize)
  const actions = [
    ...changedChecks(before, after).map((check) => `drop constraint ${quote(check.name as string)}`),
    ...changing(oldIndexes, newIndexes).map((index) => `drop index ${quote(index.name as string)}`),
    ...(rekeyed && before.primaryKey ? ['drop primary key'] : []),
    ...leaving.map(({ name }) => `drop column ${quote(name)}`),
    ...after.columns.flatMap((column, at) => {
      const previous = after.columns[at - 1]
      const place = previous ? `after ${quote(previous.name)}` : 'first'
      const old = columnOf(before, column.name)
      if (values.has(column.name))
        return `change column ${shadowOf(edit, column.name)} ${column.definition} ${place}`
      if (!old) return `add column ${column.definition}`
      const checked = tokenize(column.definition ?? '').some((token) => is(token, 'check'))
      return old !== column || (checked && affected(column)) ? `modify column ${column.definition}` : []
    }),
    ...(rekeyed && key
      ? [`add ${key.definition ?? `primary key (${columnList(standard, key.columns)})${keyOptions}`}`]
      : []),
    ...changing(newIndexes, oldIndexes).map((index) => `add ${index.definition ?? indexClause(index)}`),
    ...changedChecks(after, before).map((check) => `add ${check.definition}`),
  ]
  const light = isLight(edit)
  return {
    kind: 'schema',
    table: nameOf(before),
    sql: actions.length > 0 ? [`alter table ${standard.table(before)}\n  ${actions.join(',\n  ')}`] : [],
    reason: describeEdit(edit),
    lock: light ? 'metadata' : 'shared (blocks writes)',
    rewrites: !light && values.size === 0,
  }
}

/** The columns that are dropped, for good or to make way for their shadows. */
export function leavingColumns({ before, after, values }: Edit): Column[] {
  return before.columns.filter(({ name }) => values.has(name) || !columnOf(after, name))
}

export function indexClause(index: Index): string {
  return `${index.unique ? 'unique ' : ''}index ${quote(index.name as string)} (${columnList(standard, index.columns)})`
}

/** The table's indexes, and those that MySQL makes for foreign keys which have none. */
export function withBackingIndexes(table: Table): Index[] {
  const indexes = [...table.indexes]
  for (const { name, columns } of table.foreignKeys) {
    const covers = (index: { readonly columns: readonly string[] } | undefined): boolean =>
      sameList(index?.columns.slice(0, columns.length) ?? [], columns)
    if (covers(table.primaryKey) || indexes.some(covers)) continue
    indexes.push({ name, columns, unique: false, constraint: false, computed: false })
  }
  return indexes
}
