import { treeOf } from '../../catalog/partitions.js'
import { readRows } from '../../connection.js'
import {
  BRIEF_PAUSES,
  bytesOf,
  type Costing,
  indexGrowth,
  sizeAfter,
  sumOf,
  type TableWork,
  type Workload,
} from '../costing.js'
import { syntax } from './syntax.js'

/** What a row and an index entry take besides their values: headers, pointers and free space in their pages. */
const ROW_OVERHEAD = 32
const ENTRY_OVERHEAD = 20

export const costing: Costing = {
  async sizeOf(connection, catalog, table) {
    // The catalog finds a partition also in a schema that this role may not use.
    const names = treeOf(catalog, table).map(
      ({ schema = catalog.schema, name }) => `(${syntax.literal(schema)}, ${syntax.literal(name)})`,
    )
    const [size] = await readRows(
      connection,
      `select sum(pg_table_size(c.oid))::text as data, sum(pg_indexes_size(c.oid))::text as indexes
      from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where (n.nspname::text, c.relname::text) in (values ${names.join(', ')})`,
    )
    return { dataBytes: Number(size?.data), indexBytes: Number(size?.indexes) }
  },

  /** A table that is rewritten keeps its old files until the transaction ends. */
  locking(workload) {
    const needOf = (table: TableWork): number =>
      table.isRewritten ? sizeAfter(table, ENTRY_OVERHEAD) : indexGrowth(table, ENTRY_OVERHEAD)
    return {
      pauses: workload.stopped.length > 0 ? { reads: 'wait', writes: 'wait' } : BRIEF_PAUSES,
      diskBytes: sumOf(workload.tables, needOf) + ownTableBytes(workload),
      onFailure: 'unchanged',
    }
  },

  /** To fill a column writes a new version of each row, with entries in every index. The changing indexes get copies. */
  online(workload) {
    const copiedIndexes = ({ rows, indexes }: TableWork): number =>
      rows * sumOf(indexes, ({ newBytes }) => newBytes + ENTRY_OVERHEAD)
    const newVersions = ({ rows, dataBytes, indexBytes, newValueBytes }: TableWork): number =>
      dataBytes + indexBytes + rows * newValueBytes
    const needOf = (table: TableWork): number =>
      copiedIndexes(table) + (table.isRewritten ? newVersions(table) : 0)
    return {
      pauses: BRIEF_PAUSES,
      diskBytes: sumOf(workload.tables, needOf) + ownTableBytes(workload),
      onFailure: 'unfinished',
      builds: 'columns',
    }
  },
}

/** The work tables have one index each, and the key maps two. */
function ownTableBytes({ newKeys, mappings }: Workload): number {
  return (
    bytesOf(newKeys, 2, ROW_OVERHEAD + ENTRY_OVERHEAD) +
    bytesOf(mappings, 3, ROW_OVERHEAD + 2 * ENTRY_OVERHEAD)
  )
}
