// The references between tables, with or without a constraint, and the tree of columns that hold one key's values.

import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from './catalog.js'
import { append } from './lists.js'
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
import { definerOf, isParent, leavesOf, treeOf } from './partitions.js'
import { elementOf, familyOf, isArray } from './types.js'

/** A reference between tables, with its constraint if it has one. */
export interface Link extends Reference {
  readonly constraint?: ForeignKey
  /** Where the table has children: each foreign key of its tree that makes this reference. */
  readonly constraints?: readonly { readonly table: Table; readonly key: ForeignKey }[]
  /** The children in which none of those holds, unless the reference is declared for the whole table too. */
  readonly uncovered?: readonly Table[] | undefined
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
  const links = constrainedLinks(catalog)
  const ofChildren: { table: Table; lifted: Reference }[] = []
  for (const reference of references) {
    const [table, target] = [tableAt(catalog, reference.table), tableAt(catalog, reference.target)]
    if (!table || !target) continue
    const columns = reference.columns.flatMap((name) => matchColumn(table, name)?.name ?? [])
    const targetColumns = reference.targetColumns.flatMap((name) => matchColumn(target, name)?.name ?? [])
    if (columns.length !== reference.columns.length || targetColumns.length !== columns.length) continue
    const lifted = betweenDefiners(catalog, { table, columns, target, targetColumns })
    if (sameTable(lifted.table, table)) addLink(links, lifted)
    else ofChildren.push({ table, lifted })
  }
  // What an ORM says of one child says nothing of its siblings.
  for (const { table, lifted } of ofChildren) {
    if (!links.some((link) => covers(link, lifted))) addLink(links, { ...lifted, table: nameOf(table) })
  }
  return links
}

/** The foreign keys that the tables of one tree have on the same columns make one link. */
function constrainedLinks(catalog: Catalog): Link[] {
  const links: Link[] = []
  const inTrees = new Map<string, { table: Table; key: ForeignKey; link: Link }[]>()
  for (const table of catalog.tables) {
    for (const key of table.foreignKeys) {
      const reference = betweenDefiners(catalog, { ...key, table })
      const link = { ...reference, constraint: key }
      if (sameTable(reference.table, table) && !isParent(catalog, table)) links.push(link)
      else append(inTrees, JSON.stringify(reference), { table, key, link })
    }
  }
  for (const constraints of inTrees.values()) {
    const { link } = constraints[0] as { link: Link }
    // A foreign key holds in its table's partitions, but not in the tables that inherit from it.
    const covered = new Set(
      constraints.flatMap(({ table }) => (table.partitionKey ? treeOf(catalog, table) : table)),
    )
    const uncovered = leavesOf(catalog, tableAt(catalog, link.table) as Table).filter(
      (leaf) => !covered.has(leaf),
    )
    links.push({ ...link, constraints, uncovered: uncovered.length > 0 ? uncovered : undefined })
  }
  return links
}

/** A reference as one between the tables that define its columns. */
function betweenDefiners(catalog: Catalog, { table, columns, target, targetColumns }: Reference): Reference {
  const definer = (name: TableName, names: readonly string[]): TableName => {
    const found = tableAt(catalog, name)
    return nameOf(found ? definerOf(catalog, found, names) : name)
  }
  return { table: definer(table, columns), columns, target: definer(target, targetColumns), targetColumns }
}

function covers(a: Reference, b: Reference): boolean {
  return sameTable(a.table, b.table) && sameTable(a.target, b.target) && sameList(a.columns, b.columns)
}

export function addLink(links: Link[], link: Link): void {
  const at = links.findIndex((other) => covers(other, link))
  const known = links[at]
  if (!known) links.push(link)
  else if (known.uncovered) links[at] = { ...known, uncovered: undefined }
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
