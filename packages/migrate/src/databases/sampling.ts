import type { TextRow } from '@keywright/sql/internal'
import type { Column, Place, Table } from '../catalog/model.js'
import type { Syntax } from '../catalog/syntax.js'
import { familyOf } from '../catalog/types.js'

/** Runs a query, and gives `undefined` if the database refuses it. */
export type Read = (sql: string) => Promise<readonly TextRow[] | undefined>

/** What the search for undeclared references needs of one kind of database. Arguments are SQL. */
export interface Sampling {
  /** The start of any value as text. Sixteen bytes give the digits of a UUID. */
  asText(value: string, column: Column): string
  /** Text in lower case, in a form that the database can join on whatever its collation was. */
  comparable(text: string): string
  /** What follows a table in `from` to give each of its rows once for every `item` in a list with commas. */
  split(list: string): { readonly join: string; readonly item: string }
  /** Clauses to follow `from <table> as t`. Each finds a few rows without a scan, and together they cover the table from end to end. */
  slices(table: Table, read: Read): Promise<string[]>
}

// A slice is a few rows at one place of a large table. Evenly spaced slices sample it without a scan.

/** How much of each value is read. */
export const VALUE_LENGTH = 8000
/** A large table is read at this many places, and at its end. */
export const SLICES = 24
export const SLICE_ROWS = 30
const END_ROWS = 300

/** Slices along a column that leads an index: the last rows, and some after each of evenly spaced values. */
export async function slicesAlong(syntax: Syntax, { table, column }: Place, read: Read): Promise<string[]> {
  const key = `t.${syntax.quote(column.name)}`
  const end = (order: string): string =>
    `(select ${syntax.toText(key, column)} from ${syntax.table(table)} as t order by ${key} ${order} limit 1)`
  const [ends] = (await read(`select ${end('asc')} as lowest, ${end('desc')} as highest`)) ?? []
  const [lowest, highest] = [ends?.lowest ?? '', ends?.highest ?? '']
  const points =
    familyOf(column) === 'integer'
      ? integersBetween(lowest, highest)
      : textsBetween(lowest, highest).map((text) => syntax.fromText(syntax.literal(text), column))
  return [
    `order by ${key} desc limit ${END_ROWS}`,
    ...points.map((point) => `where ${key} >= ${point} order by ${key} limit ${SLICE_ROWS}`),
  ]
}

function integersBetween(lowest: string, highest: string): string[] {
  if (![lowest, highest].every((end) => /^-?\d+$/.test(end))) return []
  const span = BigInt(highest) - BigInt(lowest)
  return Array.from({ length: SLICES }, (_, at) =>
    String(BigInt(lowest) + (span * BigInt(at + 1)) / BigInt(SLICES + 1)),
  )
}

/** Varies the first two characters in which the ends differ. A UUID stays a UUID. */
function textsBetween(lowest: string, highest: string): string[] {
  const at = [...lowest].findIndex((character, index) => character !== highest[index])
  if (at < 0 || /[^ -~]/.test(lowest)) return []
  const isHex = /^[0-9a-f-]+$/i.test(lowest + highest)
  const digits = [...(isHex ? '0123456789abcdef' : '0123456789abcdefghijklmnopqrstuvwxyz')]
  const seconds = lowest[at + 1] === '-' ? ['-'] : digits
  const isUpper = lowest !== lowest.toLowerCase()
  const all = digits
    .flatMap((first) => seconds.map((second) => (isUpper ? (first + second).toUpperCase() : first + second)))
    .map((pair) => lowest.slice(0, at) + pair + lowest.slice(at + 2))
    .filter((text) => text > lowest && text < highest)
  return all.filter((_, index) => index % Math.ceil(all.length / SLICES) === 0)
}
