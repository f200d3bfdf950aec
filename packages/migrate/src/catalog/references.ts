// The references between tables, with or without a constraint, and the tree of columns that hold one key's values.

import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from './catalog.js'
import {
  columnInSql,
  findColumn,
  label,
  matchColumn,
  nameOf,
  sameList,
  sameTable,
  tableAt,
} from './lookup.js'
import type { Column, ForeignKey, Place, Reference, Table } from './model.js'
import { elementOf, familyOf, isArray } from './types.js'

/** A reference between tables, with its constraint if it has one. */
export interface Link extends Reference {
  readonly constraint?: ForeignKey
  /** Only the rows that meet it refer to the target. */
  readonly where?: RowCondition | undefined
}

/** The rows in which a column has one value, as `owner_type` has `User` in a polymorphic pair. */
export interface RowCondition {
  readonly column: Column
  readonly value: string
}

/** A column that holds a key's values, and the columns that refer to it in turn. */
export interface Follower extends Place {
  readonly link?: Link
  /** Whether it holds the keys as text, and stays text whatever type the key takes. */
  readonly asText?: boolean
  readonly followers: readonly Follower[]
}

export function placeLabel({ table, column }: Place): string {
  return label(table, column.name)
}

/** Every foreign key, and the references of an ORM's schema that have none. */
export function linksOf(catalog: Catalog, references: readonly Reference[] = []): Link[] {
  const links: Link[] = catalog.tables.flatMap((table) =>
    table.foreignKeys.map((constraint) => {
      const { columns, target, targetColumns } = constraint
      return { table: nameOf(table), columns, target, targetColumns, constraint }
    }),
  )
  for (const reference of references) {
    const [table, target] = [tableAt(catalog, reference.table), tableAt(catalog, reference.target)]
    if (!table || !target) continue
    const columns = reference.columns.flatMap((name) => matchColumn(table, name)?.name ?? [])
    const targetColumns = reference.targetColumns.flatMap((name) => matchColumn(target, name)?.name ?? [])
    if (columns.length !== reference.columns.length || targetColumns.length !== columns.length) continue
    addLink(links, { table: nameOf(table), columns, target: nameOf(target), targetColumns })
  }
  return links
}

export function addLink(links: Link[], link: Link): void {
  const covers = (other: Link): boolean =>
    sameTable(other.table, link.table) &&
    sameTable(other.target, link.target) &&
    sameList(other.columns, link.columns)
  if (!links.some(covers)) links.push(link)
}

/** The foreign keys with which `tables` refer to `target`. */
export function foreignKeysTo(target: Table, tables: readonly Table[]): ForeignKey[] {
  return tables.flatMap((table) => table.foreignKeys).filter((key) => sameTable(key.target, target))
}

/** The links in which `place` is on the referring side. */
export function linksFrom(links: readonly Link[], { table, column }: Place): Link[] {
  return links.filter((link) => sameTable(link.table, table) && link.columns.includes(column.name))
}

/** The conditions under which the rows of a column refer to one table or another. */
export function conditionsOf(links: readonly Link[], place: Place): RowCondition[] {
  return linksFrom(links, place).flatMap(({ where }) => where ?? [])
}

/** The columns that hold the values of `key`, column by column and transitively. Each appears once for each of its conditions. */
export function followKey(catalog: Catalog, links: readonly Link[], key: Place): Follower {
  const seen = new Set([key.column])
  const follow = (place: Omit<Follower, 'followers'>): Follower[] =>
    links
      .flatMap((link) => {
        const name = link.columns[link.targetColumns.indexOf(place.column.name)]
        const table = sameTable(link.target, place.table) ? tableAt(catalog, link.table) : undefined
        if (!table || name === undefined) return []
        const column = findColumn(table, name)
        if (seen.has(column) && (!link.where || place !== key)) return []
        seen.add(column)
        // Text beside a text key is of the key's own kind, unless other tables share the column.
        const isOtherText =
          familyOf(elementOf(column)) === 'text' && (familyOf(key.column) !== 'text' || !!link.where)
        return { table, column, link, asText: place.asText || (!link.constraint && isOtherText) }
      })
      .map((next) => ({ ...next, followers: follow(next) }))
  return { ...key, followers: follow(key) }
}

/** Whether a follower holds one key in each row, just as the key's own column does. */
export function isPlain({ column, link, asText }: Follower): boolean {
  return !asText && !isArray(column) && !link?.where
}

/** As the end of an entry of `--also`; empty without a condition. */
export function conditionLabel(where: RowCondition | undefined): string {
  return where ? ` where ${where.column.name}=${where.value}` : ''
}

/** The key's own column first, then all that follow it. */
export function placesOf(root: Follower): Follower[] {
  return [root, ...root.followers.flatMap(placesOf)]
}

/** Whether a column's name and type suggest that it refers to `key`, as `author_id` or `lastAuthorId` do to `authors.id`. */
export function looksLike(column: Column, key: Place): boolean {
  const [name, own] = [plainName(column.name), plainName(key.column.name)]
  const endings = stemsOf(key.table).flatMap((stem) => [`${stem}id`, stem + own])
  const named = endings.some((ending) => name.endsWith(isArray(column) ? `${ending}s` : ending))
  return named && [familyOf(key.column), 'text'].includes(familyOf(elementOf(column)))
}

/** A table's name and its likely singulars, in lower case and without punctuation. */
export function stemsOf(table: Table): string[] {
  const name = plainName(table.name)
  return [name, name.replace(/ies$/, 'y'), name.replace(/es$/, ''), name.replace(/s$/, '')]
}

/** A name in lower case and without punctuation. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
}

/**
 * Spells each foreign key's names as their tables do. MySQL and SQLite keep them as they were typed, in any
 * letter case, and SQLite without the columns of a primary key. `same` compares the names of two tables.
 */
export function resolveForeignKeys(
  tables: readonly Table[],
  same: (a: TableName, b: TableName) => boolean,
): Table[] {
  const resolve = (owner: Table, key: ForeignKey): ForeignKey => {
    const own = { ...key, columns: spelled(owner, key.columns) }
    const target = tables.find((table) => same(table, key.target))
    if (!target) return own
    const named = key.targetColumns.length > 0 ? key.targetColumns : (target.primaryKey?.columns ?? [])
    return { ...own, target: nameOf(target), targetColumns: spelled(target, named) }
  }
  return tables.map((table) => ({
    ...table,
    foreignKeys: table.foreignKeys.map((key) => resolve(table, key)),
  }))
}

function spelled(table: Table, names: readonly string[]): string[] {
  return names.map((name) => columnInSql(table, name)?.name ?? name)
}
