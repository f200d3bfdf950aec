import type { PlanOptions, Reference } from '../change.js'
import { refusal } from '../refusal.js'
import {
  findColumn,
  findTable,
  label,
  labels,
  matchColumn,
  nameOf,
  sameList,
  sameTable,
  tableAt,
} from './lookup.js'
import type { Catalog, Column, ForeignKey, Table } from './model.js'
import { familyOf } from './types.js'

/** A reference between tables, with its constraint if it has one. */
export interface Link extends Reference {
  readonly constraint?: ForeignKey
}

export interface Place {
  readonly table: Table
  readonly column: Column
}

/** A column that holds a key's values, and the columns that refer to it in turn. */
export interface Follower extends Place {
  readonly link?: Link
  readonly followers: readonly Follower[]
}

export function placeLabel({ table, column }: Place): string {
  return label(table, column.name)
}

/** Every foreign key, and the references of an ORM's schema that have none. */
export function linksOf(catalog: Catalog, { references = [] }: PlanOptions = {}): Link[] {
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

/** Reads `table.column` or `table.column=parent` as a reference to one of `keys`. */
export function declaredLink(catalog: Catalog, typed: string, keys: readonly Place[]): Link {
  const [from = '', parent] = typed.split('=')
  const dot = from.lastIndexOf('.')
  if (dot < 0) throw refusal(`"${typed}" names no column. Write --also table.column.`)
  const table = findTable(catalog, from.slice(0, dot))
  const column = findColumn(table, from.slice(dot + 1))
  const meant = (key: Place): boolean =>
    parent === undefined
      ? keys.length === 1 || looksLike(column, key)
      : parent.trim() === placeLabel(key) || label(key.table).toLowerCase() === parent.trim().toLowerCase()
  const [key, ...others] = keys.filter(meant)
  if (!key || others.length > 0) {
    const tables = labels(keys.map((each) => each.table))
    throw refusal(`Say which table ${from} refers to: write --also ${from}=<table>, with one of ${tables}.`)
  }
  const target = nameOf(key.table)
  return { table: nameOf(table), columns: [column.name], target, targetColumns: [key.column.name] }
}

/** The foreign keys with which `tables` refer to `target`. */
export function foreignKeysTo(target: Table, tables: readonly Table[]): ForeignKey[] {
  return tables.flatMap((table) => table.foreignKeys).filter((key) => sameTable(key.target, target))
}

/** The links in which `place` is on the referring side. */
export function linksFrom(links: readonly Link[], { table, column }: Place): Link[] {
  return links.filter((link) => sameTable(link.table, table) && link.columns.includes(column.name))
}

/** The columns that hold the values of `key`, column by column and transitively. Each appears once. */
export function followKey(catalog: Catalog, links: readonly Link[], key: Place): Follower {
  const seen = new Set([key.column])
  const follow = (place: Place): Follower[] =>
    links
      .flatMap((link) => {
        const name = link.columns[link.targetColumns.indexOf(place.column.name)]
        const table = sameTable(link.target, place.table) ? tableAt(catalog, link.table) : undefined
        if (!table || name === undefined) return []
        const column = findColumn(table, name)
        if (seen.has(column)) return []
        seen.add(column)
        return { table, column, link }
      })
      .map((next) => ({ ...next, followers: follow(next) }))
  return { ...key, followers: follow(key) }
}

/** The key's own column first, then all that follow it. */
export function placesOf(root: Follower): Follower[] {
  return [root, ...root.followers.flatMap(placesOf)]
}

/** Whether a column's name and type suggest that it refers to `key`, as `author_id` or `lastAuthorId` do to `authors.id`. */
export function looksLike(column: Column, key: Place): boolean {
  const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
  const [name, table, own] = [plain(column.name), plain(key.table.name), plain(key.column.name)]
  const stems = [table, table.replace(/ies$/, 'y'), table.replace(/es$/, ''), table.replace(/s$/, '')]
  const named = stems.some((stem) => name.endsWith(`${stem}id`) || name.endsWith(stem + own))
  return named && familyOf(column) === familyOf(key.column)
}
