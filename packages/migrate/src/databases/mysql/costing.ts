import { readRows } from '../../connection.js'
import {
  BRIEF_PAUSES,
  bytesOf,
  type Costing,
  type Pauses,
  sizeAfter,
  sumOf,
  type TableWork,
  type Workload,
} from '../costing.js'
import { literal } from './syntax.js'

/** What a row and an index entry take besides their values: headers, and free space in their pages. */
const ROW_OVERHEAD = 30
const ENTRY_OVERHEAD = 20

/** InnoDB lets the file of a table that is not tiny grow by this much at a time. */
const FILE_STEP_BYTES = 4 * 2 ** 20

export const costing: Costing = {
  async sizeOf(connection, catalog, table) {
    // MySQL otherwise tells the sizes of up to a day ago. MariaDB has no such setting, and skips the comment.
    const setExpiry = (seconds: string): Promise<unknown> =>
      connection.execute(
        `set @keywright_sizes = null /*!80003 , session information_schema_stats_expiry = ${seconds} */`,
      )
    await setExpiry('0')
    const [size] = await readRows(
      connection,
      `select data_length as data, index_length as indexes from information_schema.tables
      where table_schema = ${literal(table.schema ?? catalog.schema)} and table_name = ${literal(table.name)}`,
    )
    await setExpiry('default')
    return size && { dataBytes: Number(size.data), indexBytes: Number(size.indexes) }
  },

  /** New values are first written beside the old ones, in all tables. Then one table after another is copied. */
  locking(workload) {
    const { steps, tables } = workload
    // A row that grows splits its full page into two.
    const splitsPages = steps.some(({ stage }) => stage === 'new-values')
    const largestCopy = Math.max(0, ...tables.map(copyBytes))
    const growth = sumOf(
      tables,
      (table) => copyBytes(table) - table.indexBytes - (splitsPages ? 0 : table.dataBytes),
    )
    return {
      pauses: pausesOf(workload),
      diskBytes: largestCopy + growth + ownTableBytes(workload),
      onFailure: 'unfinished',
    }
  },

  /** Every table has a copy until the change is finished. One that is filled row by row takes about twice the room. */
  online: (workload) => ({
    pauses: BRIEF_PAUSES,
    diskBytes: 2 * sumOf(workload.tables, copyBytes) + ownTableBytes(workload),
    onFailure: 'unfinished',
    builds: 'tables',
  }),
}

function pausesOf({ stopped, tables }: Workload): Pauses {
  if (stopped.length > 0) return { reads: tables.length > 1 ? 'see-partial' : 'go-on', writes: 'fail' }
  return tables.length > 0 ? { reads: 'go-on', writes: 'wait' } : BRIEF_PAUSES
}

function copyBytes(table: TableWork): number {
  return asFile(sizeAfter(table, ENTRY_OVERHEAD))
}

function asFile(bytes: number): number {
  return bytes + Math.min(bytes, FILE_STEP_BYTES)
}

/** A work table is its own index. The key maps have a second one. */
function ownTableBytes({ newKeys, mappings }: Workload): number {
  return (
    asFile(bytesOf(newKeys, 1, ROW_OVERHEAD)) + asFile(bytesOf(mappings, 3, ROW_OVERHEAD + ENTRY_OVERHEAD))
  )
}
