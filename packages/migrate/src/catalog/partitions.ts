// PostgreSQL's partitions, and tables that inherit from others. Both are a *child* of their parent, and a table with
// all its descendants is a *tree*. A column that a child inherits is one column throughout the tree: a query on the
// parent reads it in every child, and only the parent can alter it. So changes are worked out for the table that
// defines a column, and references are read as leading from and to that table.

import type { TableName } from '@keywright/sql/internal'
import { append } from './lists.js'
import { columnOf, label, sameList } from './lookup.js'
import type { CatalogData, Place, Table } from './model.js'

type Tables = Pick<CatalogData, 'tables'>

interface Relatives {
  readonly byLabel: ReadonlyMap<string, Table>
  readonly children: ReadonlyMap<string, readonly Table[]>
}

/** A table may have thousands of partitions, so each catalog is indexed once. */
const indexed = new WeakMap<readonly Table[], Relatives>()

function relativesIn({ tables }: Tables): Relatives {
  const known = indexed.get(tables)
  if (known) return known
  const children = new Map<string, Table[]>()
  for (const table of tables) {
    for (const parent of table.parents ?? []) append(children, label(parent), table)
  }
  const relatives = { byLabel: new Map(tables.map((table) => [label(table), table])), children }
  indexed.set(tables, relatives)
  return relatives
}

export function childrenOf(catalog: Tables, table: TableName): readonly Table[] {
  return relativesIn(catalog).children.get(label(table)) ?? []
}

export function parentsOf(catalog: Tables, { parents = [] }: Table): Table[] {
  return parents.flatMap((parent) => relativesIn(catalog).byLabel.get(label(parent)) ?? [])
}

/** Each after a parent of its own. */
export function descendantsOf(catalog: Tables, table: TableName): Table[] {
  return [...new Set(childrenOf(catalog, table).flatMap((child) => treeOf(catalog, child)))]
}

export function treeOf(catalog: Tables, table: Table): Table[] {
  return [table, ...descendantsOf(catalog, table)]
}

/** A column, and the same one in each descendant of its table. */
export function throughoutTree(catalog: Tables, place: Place): Place[] {
  const below = descendantsOf(catalog, place.table).flatMap((table) => {
    const column = columnOf(table, place.column.name)
    return column ? { table, column } : []
  })
  return [place, ...below]
}

/** The tables of a tree that have no children. A table outside any tree is its own leaf. */
export function leavesOf(catalog: Tables, table: Table): Table[] {
  return treeOf(catalog, table).filter((each) => !each.partitionKey && childrenOf(catalog, each).length === 0)
}

/** Whether a query on it can read other tables, now or once a partition is added. */
export function isParent(catalog: Tables, table: Table): boolean {
  return table.partitionKey !== undefined || childrenOf(catalog, table).length > 0
}

/** How many generations lie above a table. */
export function depthOf(catalog: Tables, table: Table): number {
  return Math.max(0, ...parentsOf(catalog, table).map((parent) => 1 + depthOf(catalog, parent)))
}

/** The partitioned table at the top of a partition's tree. Any other table is its own. */
export function topOf(catalog: Tables, name: TableName): TableName {
  const { isPartition, parents: [parent] = [] } = relativesIn(catalog).byLabel.get(label(name)) ?? {}
  return isPartition && parent ? topOf(catalog, parent) : name
}

/** The highest ancestor that has all these columns, or the table itself. */
export function definerOf(catalog: Tables, table: Table, columns: readonly string[]): Table {
  const parent = parentsOf(catalog, table).find((each) => columns.every((name) => columnOf(each, name)))
  return parent ? definerOf(catalog, parent, columns) : table
}

/** The columns by which a table and its partitions are divided. Each of its unique keys must hold them all. */
export function partitionColumns(catalog: Tables, table: Table): string[] {
  return [...new Set(treeOf(catalog, table).flatMap(({ partitionKey }) => partitionKey?.columns ?? []))]
}

/** Gives each parent what only its children show: the size of its rows and key, and its `idColumn`. */
export function withTreeFacts(tables: readonly Table[]): Table[] {
  const catalog = { tables }
  return tables.map((table) => {
    if (!isParent(catalog, table)) return table
    const stored = treeOf(catalog, table).filter(({ partitionKey }) => !partitionKey)
    const sum = (fact: 'estimatedRows' | 'keyIndexBytes'): number | undefined => {
      const known = stored.flatMap((each) => each[fact] ?? [])
      return known.length > 0 ? known.reduce((a, b) => a + b) : undefined
    }
    const idColumn = idColumnOf(catalog, table)
    return { ...table, estimatedRows: sum('estimatedRows'), keyIndexBytes: sum('keyIndexBytes'), idColumn }
  })
}

function idColumnOf(catalog: Tables, table: Table): string | undefined {
  const key = table.primaryKey?.columns ?? keyOfLeaves(catalog, table)
  if (key.length === 1) return key[0]
  const dividing = partitionColumns(catalog, table)
  const others = key.filter((name) => !dividing.includes(name))
  if (dividing.length === 0 || others.length > 1) return undefined
  const isId = (name: string): boolean => /^id$/i.test(name) || columnOf(table, name)?.generator !== undefined
  // In `(id, tenant_id)`, divided by `id`, the other column is no key.
  return others.find(isId) ?? key.find(isId) ?? others[0]
}

/** The primary key that every leaf has by itself, as is usual where the parent cannot enforce one. */
function keyOfLeaves(catalog: Tables, table: Table): readonly string[] {
  const [first = [], ...others] = leavesOf(catalog, table).map(({ primaryKey }) => primaryKey?.columns ?? [])
  const isShared = others.every((key) => sameList(key, first)) && first.every((name) => columnOf(table, name))
  return isShared ? first : []
}
