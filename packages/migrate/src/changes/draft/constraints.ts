import {
  findColumn,
  findColumns,
  label,
  nameOf,
  plainUniqueIndexes,
  sameSet,
  uniqueColumns,
} from '../../catalog/lookup.js'
import type { Column, Table } from '../../catalog/model.js'
import { childrenOf, partitionColumns, treeOf } from '../../catalog/partitions.js'
import { fitName } from '../../catalog/standard-sql.js'
import { refusal } from '../../refusal.js'
import type { Draft } from './draft.js'
import { noDuplicates } from './guards.js'

/** Whether the primary key or a unique index has exactly these columns. */
export function isUniqueKey(table: Table, columns: readonly string[]): boolean {
  return [table.primaryKey, ...plainUniqueIndexes(table)].some((key) => key && sameSet(key.columns, columns))
}

/** The columns that partitioning demands of a unique key over `columns`, and that it lacks. */
function lackingForPartitions({ catalog }: Draft, table: Table, columns: readonly string[]): string[] {
  const computed = treeOf(catalog, table).find(({ partitionKey }) => partitionKey?.computed)
  if (computed) {
    throw refusal(
      `${label(computed)} is partitioned by an expression, so ${label(table)} can have no primary or unique key. Partition it by plain columns first.`,
    )
  }
  return partitionColumns(catalog, table).filter((name) => !columns.includes(name))
}

export function addUnique(draft: Draft, table: Table, wanted: readonly string[]): void {
  const current = draft.current(table)
  const lacking = lackingForPartitions(draft, table, wanted)
  const columns = [...wanted, ...lacking]
  if (lacking.length > 0)
    draft.notes.push(['unique-with-partition-key', label(table, wanted.join(', ')), lacking.join(', ')])
  if (plainUniqueIndexes(current).some((index) => sameSet(index.columns, columns))) return
  const name =
    draft.naming.unique?.(nameOf(table), columns) ?? fitName(`${table.name}_${columns.join('_')}_key`)
  const constraint = draft.naming.uniqueAs !== 'index'
  const index = { name, columns, unique: true, constraint, computed: false }
  draft.update(table, { indexes: [...current.indexes, index] })
}

/** Sets the primary key, and gives up a generator that the database cannot keep under it. */
export function setPrimaryKey(draft: Draft, table: Table, columns: readonly string[]): void {
  const lacking = lackingForPartitions(draft, table, columns).join(', ')
  if (lacking) {
    throw refusal(
      `${label(table)} is partitioned by ${lacking}, so it cannot have the primary key (${columns.join(', ')}). Every key of a partitioned table must hold those columns.`,
    )
  }
  const old = table.primaryKey
  const wanted = draft.naming.primaryKey?.(nameOf(table), columns, old?.name) ?? old?.name
  const name = draft.syntax.primaryKeyName(table, wanted)
  draft.update(table, { primaryKey: { ...old, name, columns, definition: undefined } })
  for (const each of columns) {
    draft.setColumn({ table, column: findColumn(draft.current(table), each) }, { nullable: false })
  }
  const { indexes, columns: all } = draft.current(table)
  const counted = all.find(({ generator }) => generator)
  const { generatorNeeds } = draft.catalog.capabilities
  if (!counted || generatorNeeds === 'nothing') return
  const leads = [columns, ...indexes.map((index) => index.columns)].some(([first]) => first === counted.name)
  const needsIndex = generatorNeeds === 'start-of-index'
  if (needsIndex && leads) return
  draft.setColumn({ table, column: counted }, { generator: undefined })
  const limit = needsIndex ? 'a column that starts no index' : 'anything but a whole primary key'
  draft.notes.push(['no-auto-increment', label(table, counted.name), limit])
}

/** The columns that tell a table's rows apart: its primary key, or else a unique key without nulls. */
export function rowIdentity(draft: Draft, table: Table): Column[] | undefined {
  const columns = table.primaryKey ? findColumns(table, table.primaryKey.columns) : uniqueColumns(table)
  // A key holds in a table's partitions, but not across the tables that inherit from it.
  const isUnenforced = columns
    ? !table.partitionKey && childrenOf(draft.catalog, table).length > 0
    : table.idColumn
  if (isUnenforced)
    return guardedIdentity(draft, table, columns ?? findColumns(table, [table.idColumn as string]))
  // SQLite allows nulls in most primary keys.
  guardNulls(draft, table, columns ?? [])
  return columns
}

/** For a table without a key: columns that must tell its rows apart, with the guards that see to it. */
export function guardedIdentity(draft: Draft, table: Table, candidates: readonly Column[]): Column[] {
  const columns = [...new Set(candidates)]
  const names = columns.map(({ name }) => name)
  guardNulls(draft, table, columns)
  draft.up.guards.push(noDuplicates(draft.syntax, table, names))
  return columns
}

export function guardNulls({ syntax, up }: Draft, table: Table, columns: readonly Column[]): void {
  for (const { name } of columns.filter(({ nullable }) => nullable)) {
    up.guardRows(table, [name], {
      expected: `Checks that ${label(table, name)} holds no null.`,
      problem: `${label(table, name)} holds nulls. Give those rows a value first.`,
      where: `t.${syntax.quote(name)} is null`,
    })
  }
}
