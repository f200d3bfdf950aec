import type { TextRow } from '@keywright/sql/internal'
import type { Column, Table } from '../catalog/model.js'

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
