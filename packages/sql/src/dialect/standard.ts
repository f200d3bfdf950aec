import { sql } from '../statement.js'
import type { Dialect } from './dialect.js'

/** The parts in which PostgreSQL and SQLite both follow the standard. Their text compares byte for byte. */
export const standard: Pick<
  Dialect,
  | 'snapshotHidesCommits'
  | 'quote'
  | 'ownColumnType'
  | 'asText'
  | 'bytes'
  | 'selectBytes'
  | 'decodeBytes'
  | 'skipDuplicates'
  | 'countsSkippedRows'
  | 'batchSize'
> = {
  snapshotHidesCommits: false,
  quote: (name) => `"${name.replaceAll('"', '""')}"`,
  ownColumnType: ({ type }) => ({ bytes: 'text', text: 'text', int64: 'bigint', int32: 'integer' })[type],
  asText: (expression) => sql`cast(${expression} as text)`,
  bytes: (text) => sql`${text}`,
  selectBytes: (column) => column,
  decodeBytes: (selected) => selected,
  skipDuplicates: () => sql`on conflict do nothing`,
  countsSkippedRows: false,
  batchSize: 2000,
}
