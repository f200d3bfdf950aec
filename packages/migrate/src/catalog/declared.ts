// Reads the entries of `--also`: `table.column`, then `=parent` if several tables change, then `where other=Value`
// if only some rows refer to the table.
import { refusal } from '../refusal.js'
import type { Catalog } from './catalog.js'
import { findColumn, findTable, label, labels, nameOf, unquoted } from './lookup.js'
import type { Place } from './model.js'
import { type Link, looksLike, placeLabel, stemsOf } from './references.js'

interface AlsoEntry {
  /** `table.column`. */
  readonly from: string
  readonly parent: string | undefined
  readonly where: { readonly column: string; readonly value: string } | undefined
}

/** Reads one entry as a reference to one of `keys`. Throws `MIGRATION_REFUSED`. */
export function declaredLink(catalog: Catalog, typed: string, keys: readonly Place[]): Link {
  const { from, parent, where, table, column } = readEntry(catalog, typed, keys)
  const meant = (key: Place): boolean => {
    if (parent !== undefined) return isNamed(key, parent)
    if (keys.length === 1) return true
    return where ? stemsOf(key.table).includes(where.value.toLowerCase()) : looksLike(column, key)
  }
  const [key, ...others] = keys.filter(meant)
  if (!key || others.length > 0) {
    const entry = where ? `'${from}=<table> where ${where.column}=${where.value}'` : `${from}=<table>`
    const tables = labels(keys.map((each) => each.table))
    throw refusal(`Say which table ${from} refers to: write --also ${entry}, with one of ${tables}.`)
  }
  return {
    table: nameOf(table),
    columns: [column.name],
    target: nameOf(key.table),
    targetColumns: [key.column.name],
    where: where && { column: findColumn(table, where.column), value: where.value },
  }
}

/** One entry with the column that it names. Throws `MIGRATION_REFUSED`. */
export function readEntry(catalog: Catalog, typed: string, keys: readonly Place[]): AlsoEntry & Place {
  const entry = parseEntry(typed, keys)
  const [tableName, columnName] = splitAt(entry.from, /\.(?=[^.]*$)/)
  if (columnName === undefined) throw refusal(`"${typed}" names no column. Write --also table.column.`)
  const table = findTable(catalog, tableName)
  return { ...entry, table, column: findColumn(table, columnName) }
}

function isNamed(key: Place, typed: string): boolean {
  return [typed.trim(), unquoted(typed)].some(
    (name) => name === placeLabel(key) || label(key.table).toLowerCase() === name.toLowerCase(),
  )
}

function parseEntry(typed: string, keys: readonly Place[]): AlsoEntry {
  const [head, condition] = splitAt(typed, /(?<=\..+)\s+where(\s+|$)/is)
  const [from, parent] = splitAt(head, /=/)
  if (condition === undefined) return { from, parent, where: undefined }
  const [column, rest] = splitAt(condition, /(?<=[^<>!])=/)
  if (rest === undefined) {
    throw refusal(
      `"${typed}" has no condition of the form column=value. Write --also '${head} where other=Value', once for each value.`,
    )
  }
  // The parent may also come last.
  const [value, last] = splitAt(rest, /=(?=[^=]+$)/)
  const endsInParent = parent === undefined && last !== undefined && keys.some((key) => isNamed(key, last))
  return endsInParent
    ? { from, parent: last, where: { column: column.trim(), value: bareValue(value) } }
    : { from, parent, where: { column: column.trim(), value: bareValue(rest) } }
}

const QUOTED_NAME = /(?<=^|[.=\s])("([^"]|"")*"|`[^`]*`)(?=$|[.=\s])/g

/** What comes before and after the first `separator` that is outside a quoted name. */
function splitAt(text: string, separator: RegExp): [before: string, after?: string] {
  const found = separator.exec(text.replace(QUOTED_NAME, (name) => '_'.repeat(name.length)))
  return found ? [text.slice(0, found.index), text.slice(found.index + found[0].length)] : [text]
}

/** A value of a `where` as `parseEntry` reads it back, whatever it holds. */
export function typedValue(value: string): string {
  return /^['\s]|\s$|=|^$/.test(value) ? `'${value.replaceAll("'", "''")}'` : value
}

/** A value may stand in single quotes, as in SQL. */
function bareValue(typed: string): string {
  const quoted = /^'((?:[^']|'')*)'$/.exec(typed.trim())?.[1]
  return quoted === undefined ? typed.trim() : quoted.replaceAll("''", "'")
}
