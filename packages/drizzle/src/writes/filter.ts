/**
 * Reads from a `where` which columns it compares with plain values in such a way that every matching row
 * must have them. Drizzle keeps a condition as SQL text, so this looks for `column = value` among the parts
 * that are joined by `and`. Whatever it does not understand yields nothing, which is the safe answer.
 */
import type { Row } from '@keywright/sql/internal'
import type { Column, SQL, Table } from 'drizzle-orm'
// An old Drizzle lacks this function, and a named import would fail before Keywright could say so.
import * as drizzle from 'drizzle-orm'
import { unaliased, versionOf } from '../columns/declaration.js'
import { type Chunk, chunksOf } from '../hooks/chunks.js'
import { isPlain } from '../hooks/write-builder.js'
import { keysOf, propertyOf } from '../table-config.js'

export interface Filter {
  /** The values or placeholders of a whole primary or unique key, if the filter pins one row. */
  readonly key: Row | undefined
  /** The value or placeholder that it compares the version with, if any. */
  readonly version: unknown
}

/** A word or sign of the text, another chunk, or what stands between parentheses. */
type FilterPiece = string | Chunk | FilterPiece[]

const WORDS = /'[^']*'|"[^"]*"|`[^`]*`|\w+|\|\||--|\/\*|[<>=!]+|\S/g

/** After one of these, a part between two `and`s need not hold. */
const WEAKENERS: ReadonlySet<FilterPiece> = new Set(['or', 'xor', '||', '--', '/*', '#'])

export function readFilter(table: Table, where: SQL | undefined): Filter {
  const declared = unaliased(table)
  const values: Row = {}
  for (const [column, value] of equalitiesIn(tokensOf(where))) {
    const property = isSameSource(column.table, table) ? propertyOf(declared, column) : undefined
    if (property !== undefined) values[property] = value
  }
  const unique = keysOf(declared).unique.find((key) => key.every((part) => Object.hasOwn(values, part)))
  const property = versionOf(declared)?.property
  const version = property && values[property]
  return {
    key: unique && Object.fromEntries(unique.map((part) => [part, values[part]])),
    version: isPlain(version) ? version : undefined,
  }
}

/** Two schemas may each have a table of one name. */
function isSameSource(one: Table, other: Table): boolean {
  return one === other || drizzle.getTableUniqueName(one) === drizzle.getTableUniqueName(other)
}

function tokensOf(where: SQL | undefined): FilterPiece[] {
  const top: FilterPiece[] = []
  const enclosing: FilterPiece[][] = []
  let current = top
  for (const chunk of chunksOf(where)) {
    for (const token of chunk.kind === 'text' ? (chunk.text.toLowerCase().match(WORDS) ?? []) : [chunk]) {
      if (token === '(' || token === 'case') {
        // The branches of a `case` are alternatives.
        const group: FilterPiece[] = token === 'case' ? ['or'] : []
        current.push(group)
        enclosing.push(current)
        current = group
      } else if (token === ')' || token === 'end') {
        current = enclosing.pop() ?? top
      } else {
        current.push(token)
      }
    }
  }
  return top
}

function equalitiesIn(tokens: readonly FilterPiece[]): [Column, unknown][] {
  if (tokens[0] === 'select' || tokens.some((token) => WEAKENERS.has(token))) return []
  const parts: FilterPiece[][] = [[]]
  for (const token of tokens) {
    if (token === 'and') parts.push([])
    else parts.at(-1)?.push(token)
  }
  return parts.flatMap(([left, sign, right, ...rest]) => {
    if (Array.isArray(left) && sign === undefined) return equalitiesIn(left)
    if (rest.length > 0) return []
    if (sign === 'in' && Array.isArray(right) && right.length === 1) return equality(left, right[0])
    return sign === '=' ? [...equality(left, right), ...equality(right, left)] : []
  })
}

function equality(column: FilterPiece | undefined, value: FilterPiece | undefined): [Column, unknown][] {
  if (typeof column !== 'object' || Array.isArray(column) || column.kind !== 'column') return []
  if (typeof value === 'string') return /^\d+$/.test(value) ? [[column.column, value]] : []
  return value && !Array.isArray(value) && value.kind === 'value' ? [[column.column, value.value]] : []
}
