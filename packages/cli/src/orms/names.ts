import {
  type Catalog,
  type ColumnName,
  type NamedPart,
  type Naming,
  nameOf,
  type Reference,
  type Table,
  tableAt,
} from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'

export const sameList = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((entry, at) => entry === b[at])

const loose = (name: string): string => name.toLowerCase().replaceAll('_', '')

/** The item of that name; else the only one that a naming strategy, such as snake case, would give it. */
export function findNamed<Item extends string | { readonly name: string }>(
  items: readonly Item[],
  name: string,
): Item | undefined {
  const spell = (item: Item): string => (typeof item === 'string' ? item : item.name)
  const exact = items.filter((item) => spell(item) === name)
  const matches = exact.length > 0 ? exact : items.filter((item) => loose(spell(item)) === loose(name))
  return matches.length === 1 ? matches[0] : undefined
}

/** Finds a table among those of its schema, where an absent schema is the connection's. */
export function findTable<Item extends TableName>(
  { schema: usual }: Catalog,
  items: readonly Item[],
  { schema = usual, name }: TableName,
): Item | undefined {
  const inSchema = items.filter((item) => (item.schema ?? usual) === schema)
  return findNamed(inSchema, name)
}

/** The column of the database that the schema means, in the database's own spelling. */
export function storedColumn(catalog: Catalog, owner: TableName, name: string): ColumnName | undefined {
  const table = findTable(catalog, catalog.tables, owner)
  const column = table && findNamed(table.columns, name)
  return table && column && { table: nameOf(table), column: column.name }
}

/** The schema's relations to primary keys, in the database's own spelling. */
export function resolveReferences(catalog: Catalog, relations: readonly Reference[]): Reference[] {
  const columnsOf = (table: Table, names: readonly string[]): string[] =>
    names.flatMap((name) => findNamed(table.columns, name)?.name ?? [])
  const resolved = relations.flatMap((relation) => {
    const table = findTable(catalog, catalog.tables, relation.table)
    const target = findTable(catalog, catalog.tables, relation.target)
    if (!table || !target?.primaryKey) return []
    const key = target.primaryKey.columns
    const columns = columnsOf(table, relation.columns)
    const targetColumns = relation.targetColumns.length > 0 ? columnsOf(target, relation.targetColumns) : key
    if (columns.length !== key.length || !sameList(targetColumns.toSorted(), key.toSorted())) return []
    return { table: nameOf(table), columns, target: nameOf(target), targetColumns }
  })
  return [...new Map(resolved.map((reference) => [JSON.stringify(reference), reference])).values()]
}

/** `target` is the table that a foreign key refers to, with its columns. */
export type ConstraintNamer = (
  kind: NamedPart['kind'],
  table: string,
  columns: readonly string[],
  target?: { readonly name: string; readonly columns: readonly string[] },
) => string

type UnnamedPart = Omit<NamedPart, 'name'>

/** Names follow the ORM's pattern, but a constraint that the user named keeps its name. */
export function namingBy(catalog: Catalog, namer: ConstraintNamer): Naming {
  const usualName = ({ kind, table, columns, target, targetColumns = [] }: UnnamedPart): string =>
    namer(kind, table.name, columns, target && { name: target.name, columns: targetColumns })
  const renamed = (before: NamedPart, after: UnnamedPart): string | undefined =>
    before.name === usualName(before) ? usualName({ ...after, table: before.table }) : undefined
  return {
    uniqueAs: 'index',
    unique: (table, columns) => namer('unique', table.name, columns),
    renamed,
    primaryKey(table, columns, name) {
      const key = { kind: 'primary', table, columns } as const
      if (name === undefined) return usualName(key)
      const old = tableAt(catalog, table)?.primaryKey?.columns ?? []
      return renamed({ ...key, name, columns: old }, key) ?? name
    },
    foreignKey(reference, name) {
      const key = { ...reference, kind: 'foreign' } as const
      if (name === undefined) return usualName(key)
      const old = tableAt(catalog, key.table)?.foreignKeys.find((each) => each.name === name)
      const { columns = [], targetColumns = [] } = old ?? {}
      return renamed({ ...key, name, columns, targetColumns }, key) ?? name
    },
  }
}

export const camelCase = (name: string): string =>
  name.replace(/_+([A-Za-z0-9])/g, (_all, letter: string) => letter.toUpperCase())

/** A property name for a new column, in the style of its neighbours. */
export function propertyFor(column: string, columns: readonly { readonly property: string }[]): string {
  const neighbours = columns.map(({ property }) => property)
  const plain = column.replace(/[^A-Za-z0-9]+/g, '_').replace(/^(?![A-Za-z])_?/, 'c')
  const name = neighbours.some((neighbour) => neighbour.includes('_')) ? plain : camelCase(plain)
  return neighbours.includes(name) ? `${name}Column` : name
}
