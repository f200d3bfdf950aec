// Finds tables and columns in a catalog. `find...` and `match...` take a name as a user typed it, quoted or in any letter case.

import type { TableName } from '@keywright/sql/internal'
import { refusal } from '../refusal.js'
import type { Catalog } from './catalog.js'
import type { Column, Dependent, Index, Place, Table } from './model.js'
import { is, tokenizeAnyQuotes } from './sql-text/tokens.js'

export function sameTable(a: TableName, b: TableName): boolean {
  return a.name === b.name && a.schema === b.schema
}

export function sameList(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((name, index) => name === b[index])
}

export function sameSet(a: readonly string[], b: readonly string[]): boolean {
  return sameList(a.toSorted(), b.toSorted())
}

export function nameOf({ schema, name }: TableName): TableName {
  return schema === undefined ? { name } : { schema, name }
}

/** A table or one of its columns, for people to read. */
export function label({ schema, name }: TableName, column?: string): string {
  return [schema, name, column].filter((part) => part !== undefined).join('.')
}

export function labels(tables: readonly TableName[]): string {
  return tables.map((table) => label(table)).join(', ')
}

/** As in `view named`. The journal stores these. */
export function dependentLabel(dependent: Dependent): string {
  return `${dependent.kind} ${label(dependent)}`
}

export function tableAt(catalog: Catalog, name: TableName): Table | undefined {
  const schema = name.schema === catalog.schema ? undefined : name.schema
  return catalog.tables.find((table) => sameTable(table, { schema, name: name.name }))
}

/** The table that a user means. Throws `MIGRATION_REFUSED`. */
export function findTable(catalog: Catalog, typed: string): Table {
  const full = (table: Table): string => `${table.schema ?? catalog.schema}.${table.name}`
  const found =
    pick(catalog.tables, typed, (table) => label(table)) ??
    pick(catalog.tables, typed, full) ??
    pick(catalog.tables, typed, (table) => table.name)
  if (found?.isPartition)
    throw refusal(
      `${label(found)} is a partition of ${labels(found.parents ?? [])}. Name that table instead.`,
    )
  if (found) return found
  const known = catalog.tables.filter(
    ({ name, isPartition }) => !isPartition && !name.startsWith('keywright_'),
  )
  throw refusal(`There is no table "${typed}". ${choices(known.map((table) => label(table)))}`)
}

/** The tables that a user means, each once. Throws `MIGRATION_REFUSED`. */
export function findTables(catalog: Catalog, typed: readonly string[]): Table[] {
  if (typed.length === 0) throw refusal('Name at least one table.')
  return [...new Set(typed.map((name) => findTable(catalog, name)))]
}

/** The column that a user means, if the table has it. */
export function matchColumn(table: Table, typed: string): Column | undefined {
  return pick(table.columns, typed, (column) => column.name)
}

/** Throws `MIGRATION_REFUSED` if the table lacks the column. */
export function findColumn(table: Table, typed: string): Column {
  const found = matchColumn(table, typed)
  if (found) return found
  const known = choices(table.columns.map((column) => column.name))
  throw refusal(`${label(table)} has no column "${typed}". ${known}`)
}

export function findColumns(table: Table, typed: readonly string[]): Column[] {
  return typed.map((name) => findColumn(table, name))
}

/** The column that a name in SQL means: the one of exactly that name, or else one in another letter case. */
export function columnInSql({ columns }: Table, name: string): Column | undefined {
  const exact = columns.find((column) => column.name === name)
  return exact ?? columns.find((column) => column.name.toLowerCase() === name.toLowerCase())
}

/** The column of a primary key that has only one, besides those that partitioning demands. */
export function soleKeyColumn({ primaryKey, columns, idColumn }: Table): Column | undefined {
  if (idColumn !== undefined) return columns.find(({ name }) => name === idColumn)
  if (primaryKey?.columns.length !== 1) return undefined
  return columns.find(({ name }) => name === primaryKey.columns[0])
}

/** The unique indexes that have neither a `where` nor an expression. */
export function plainUniqueIndexes({ indexes }: Table): Index[] {
  return indexes.filter(({ unique, computed }) => unique && !computed)
}

/** The columns of a unique index that covers every row: it is not partial, and they are never null. */
export function uniqueColumns(table: Table): Column[] | undefined {
  return plainUniqueIndexes(table)
    .map((index) => findColumns(table, index.columns))
    .find((columns) => columns.every(({ nullable }) => !nullable))
}

/** A typed name without the spaces around it and the quotes of any dialect. */
export function unquoted(typed: string): string {
  const tokens = tokenizeAnyQuotes(typed)
  const dotted = tokens.every((token, at) => (at % 2 ? is(token, '.') : /name|word/.test(token.kind)))
  return dotted ? tokens.map((token) => token.text).join('') : typed.trim()
}

function pick<T>(all: readonly T[], typed: string, spell: (item: T) => string): T | undefined {
  const plain = unquoted(typed)
  const tests = [
    (name: string): boolean => name === typed,
    (name: string): boolean => name === plain,
    (name: string): boolean => name.toLowerCase() === plain.toLowerCase(),
  ]
  const found = tests.map((test) => all.filter((item) => test(spell(item)))).find((list) => list.length > 0)
  if (found && found.length > 1) {
    throw refusal(`"${typed}" fits ${found.length} names. Spell it exactly, with its schema if it has one.`)
  }
  return found?.[0]
}

function choices(all: readonly string[]): string {
  if (all.length === 0) return 'The database has none: check its URL.'
  return `Choose from ${all.slice(0, 20).join(', ')}${all.length > 20 ? ', ...' : '.'}`
}

export function usesColumn({ uses }: Dependent, table: TableName, column: string): boolean {
  return uses.some((use) => sameTable(use.table, table) && use.column === column)
}

/** Every column of these tables. */
export function placesIn(tables: readonly Table[]): Place[] {
  return tables.flatMap((table) => table.columns.map((column) => ({ table, column })))
}

export function columnOf(table: Table, name: string): Column | undefined {
  return table.columns.find((column) => column.name === name)
}

/** A name as the command line reads it back, whatever it holds. */
export function typedName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`
}

export function typedTable({ schema, name }: TableName): string {
  return (schema === undefined ? [name] : [schema, name]).map(typedName).join('.')
}

/** The checks that MariaDB keeps in a column's definition. Each has its column's name. */
export function inlineChecksOf({ columns }: Table): { name: string; definition: string }[] {
  return columns.flatMap(({ name, definition: ofColumn = '' }) => {
    const definition = / CHECK (\(.*)$/s.exec(ofColumn)?.[1]
    return definition ? { name, definition } : []
  })
}
