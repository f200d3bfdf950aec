// What a change costs. `plan/impact.ts` measures the tables, and each database says what its way of changing them
// does to the application and to the disk. `bench/disk.bench.ts` compares the estimates with real changes.
import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import type { Table } from '../catalog/model.js'
import type { Step } from '../changes/draft/step.js'
import type { MigrationConnection } from '../connection.js'

export interface Costing {
  /** What a table takes now, with its partitions. `undefined` if the server does not tell. */
  sizeOf(connection: MigrationConnection, catalog: Catalog, table: Table): Promise<TableSize | undefined>
  locking(workload: Workload, connection: MigrationConnection): Cost | Promise<Cost>
  /** Present where changes can run online. */
  online?(workload: Workload): Cost
}

export interface TableSize {
  readonly dataBytes: number
  readonly indexBytes: number
}

/** The work that a plan holds, in terms that no database has a say in. */
export interface Workload {
  readonly steps: readonly Step[]
  /** The tables that are rewritten, or get a new index. */
  readonly tables: readonly TableWork[]
  /** The tables that the application is kept out of until the change ends. */
  readonly stopped: readonly TableName[]
  /** The work tables that pair each old key with its new one, while the change runs. */
  readonly newKeys: readonly RowBatch[]
  /** What Keywright's key maps gain for good. */
  readonly mappings: readonly RowBatch[]
}

export interface TableWork extends TableSize {
  readonly rows: number
  readonly isRewritten: boolean
  /** The bytes of one row's values in the columns that are new, or get another type or other values. */
  readonly newValueBytes: number
  /** The bytes of the values whose place those take. */
  readonly oldValueBytes: number
  /** The indexes that are new or hold such a column, the primary key among them. */
  readonly indexes: readonly IndexWork[]
}

export interface IndexWork {
  /** The bytes of one entry's values. A new index has no old ones. */
  readonly oldBytes: number | undefined
  readonly newBytes: number
}

/** Rows, and the bytes of the values in each. */
export interface RowBatch {
  readonly rows: number
  readonly valueBytes: number
}

export interface Cost {
  readonly pauses: Pauses
  /** The most that is needed at one time beyond what the tables take now, without the server's own log. */
  readonly diskBytes: number
  /** What is left if the run fails or is killed. One that is `unfinished` can be resumed. */
  readonly onFailure: 'unchanged' | 'unfinished'
  /** Of an online change: where the new values are built while the application runs. */
  readonly builds?: 'columns' | 'tables'
}

/**
 * - `go-on`: they are never held up.
 * - `wait-briefly`: they wait for locks that are held for a moment.
 * - `wait`, `fail`: so until the change ends.
 * - `see-partial`: they go on, and may find one table changed and another not.
 */
export type Pause = 'go-on' | 'wait-briefly' | 'wait' | 'fail' | 'see-partial'

export interface Pauses {
  readonly reads: Pause
  readonly writes: Pause
  /** Whether this holds for every table of the database, and not only for those of the change. */
  readonly everywhere?: boolean
}

export const BRIEF_PAUSES: Pauses = { reads: 'wait-briefly', writes: 'wait-briefly' }

export function sumOf<T>(items: readonly T[], amount: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amount(item), 0)
}

/** The size of rows that are stored `copies` times, as in a table and its indexes, with `overhead` bytes on them all. */
export function bytesOf(batches: readonly RowBatch[], copies: number, overhead: number): number {
  return sumOf(batches, ({ rows, valueBytes }) => rows * (copies * valueBytes + overhead))
}

/** What a table's indexes grow by. `entryOverhead` is what an entry takes besides its values. */
export function indexGrowth({ rows, indexes }: TableWork, entryOverhead: number): number {
  const growth = ({ oldBytes, newBytes }: IndexWork): number =>
    oldBytes === undefined ? newBytes + entryOverhead : Math.max(0, newBytes - oldBytes)
  return rows * sumOf(indexes, growth)
}

/** The size of a table and its indexes once they are written anew. */
export function sizeAfter(table: TableWork, entryOverhead: number): number {
  const rowGrowth = Math.max(0, table.newValueBytes - table.oldValueBytes)
  return table.dataBytes + table.indexBytes + table.rows * rowGrowth + indexGrowth(table, entryOverhead)
}
