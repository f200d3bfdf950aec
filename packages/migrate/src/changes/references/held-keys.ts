// A column that refers to a key holds it as it is, as text, or as the elements of an array, and it may do so in
// only some of its rows. This file writes the SQL that reads and replaces keys in all these forms. Guards, locking
// changes, online triggers and the counts of "Verified" all use it, so they agree on what a link is.
import type { Column } from '../../catalog/model.js'
import type { RowCondition } from '../../catalog/references.js'
import type { Syntax } from '../../catalog/syntax.js'
import { elementOf, familyOf, isArray } from '../../catalog/types.js'

/** Spells a column of the row in hand. */
type SpellColumn = (column: string) => string

export function rowAs(syntax: Pick<Syntax, 'quote'>, alias: string): SpellColumn {
  return (column) => `${alias}.${syntax.quote(column)}`
}

/** Text compares by its column's collation, as in the application's own queries. Other types compare as their text. */
export function meets(syntax: Syntax, { column, value }: RowCondition, row: SpellColumn): string {
  const stored = row(column.name)
  return `${familyOf(column) === 'text' ? stored : syntax.toText(stored, column)} = ${syntax.literal(value)}`
}

export function meetsNone(syntax: Syntax, conditions: readonly RowCondition[], row: SpellColumn): string {
  return `(${conditions.map((each) => meets(syntax, each, row)).join(' or ')}) is not true`
}

/** One value or element of `holder`, as a value of `key`. Text that spells no such value gives null. */
export function readKey(syntax: Syntax, value: string, holder: Column, key: Column): string {
  return familyOf(elementOf(holder)) === 'text' ? syntax.parseKey(value, key) : value
}

/** A value of `key`, as one value or element of `holder`. */
function writeKey(syntax: Syntax, value: string, key: Column, holder: Column): string {
  const element = elementOf(holder)
  return familyOf(element) === 'text' ? syntax.fromText(syntax.toText(value, key), element) : value
}

/** Each value that a column of the row `t` holds. `rows` goes into a `from` clause, and is absent if there is one value. */
export function valuesIn(syntax: Syntax, holder: Column): { value: string; rows?: string } {
  const value = rowAs(syntax, 't')(holder.name)
  return syntax.arrays && isArray(holder) ? syntax.arrays.elements(value) : { value }
}

/** How the keys of one table change, for the rows that refer to it. */
export interface KeyChange {
  readonly where: RowCondition | undefined
  /** The key's column before and after. */
  readonly from: Column
  readonly to: Column
  /** SQL for what one key becomes. It gives null for null. */
  convert(key: string): string
}

export interface Rewrite {
  /** The referring column before and after. */
  readonly from: Column
  readonly to: Column
  /** One change without a condition, or any number with one. */
  readonly changes: readonly KeyChange[]
  /** Whether text that spells no key stays as it is. Otherwise it becomes null. */
  readonly keepsOtherText?: boolean
}

/** The new value of a referring column. A row that meets no condition keeps its value, if the new type can hold it. */
export function rewritten(syntax: Syntax, rewrite: Rewrite, row: SpellColumn): string {
  const { from, to, changes } = rewrite
  const stored = row(from.name)
  const changed = (change: KeyChange): string => {
    const one = (value: string): string => rewrittenValue(syntax, rewrite, change, value)
    return syntax.arrays && isArray(from) ? syntax.arrays.map(stored, one, to) : one(stored)
  }
  const everywhere = changes.find(({ where }) => !where)
  if (everywhere) return changed(everywhere)
  const branches = changes.flatMap((change) =>
    change.where ? `when ${meets(syntax, change.where, row)} then ${changed(change)}` : [],
  )
  return `(case ${branches.join(' ')}${keepsValues(from, to) ? ` else ${stored}` : ''} end)`
}

/** Whether the values of `from` are values of `to` as they are, given that it is large enough. */
export function keepsValues(from: Column, to: Column): boolean {
  return familyOf(elementOf(from)) === familyOf(elementOf(to))
}

function rewrittenValue(syntax: Syntax, rewrite: Rewrite, change: KeyChange, value: string): string {
  const { from, to, keepsOtherText } = rewrite
  const key = readKey(syntax, value, from, change.from)
  const written = writeKey(syntax, change.convert(key), change.to, to)
  const staysText = familyOf(elementOf(from)) === 'text' && keepsValues(from, to)
  return keepsOtherText && staysText
    ? `(case when ${key} is null then ${value} else ${written} end)`
    : written
}
