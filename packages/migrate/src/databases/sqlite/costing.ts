import { readRows, readValue } from '../../connection.js'
import { bytesOf, type Costing, sizeAfter, sumOf } from '../costing.js'
import { syntax } from './syntax.js'

/** What a row or an index entry takes besides its values. */
const OVERHEAD = 10

export const costing: Costing = {
  async sizeOf(connection, _catalog, table) {
    const hasStatistics = await readValue(
      connection,
      "select sqlite_compileoption_used('ENABLE_DBSTAT_VTAB')",
    )
    if (hasStatistics !== '1') return undefined
    const parts = await readRows(
      connection,
      `select type, (select sum(pgsize) from dbstat where dbstat.name = part.name) as bytes
      from sqlite_master as part where tbl_name = ${syntax.literal(table.name)} and type in ('table', 'index')`,
    )
    const sizeOfType = (wanted: string): number =>
      sumOf(parts, ({ type, bytes }) => (type === wanted ? Number(bytes) : 0))
    return { dataBytes: sizeOfType('table'), indexBytes: sizeOfType('index') }
  },

  /** The tables are copied inside the file. A write-ahead log lets readers go on, and holds each new page once more. */
  async locking({ steps, tables, newKeys, mappings }, connection) {
    const hasLog = (await readValue(connection, 'pragma journal_mode')) === 'wal'
    const writes = steps.some(({ frozen }) => frozen) ? 'wait' : 'wait-briefly'
    const copies = sumOf(tables, (table) => sizeAfter(table, OVERHEAD))
    const newPages = copies + bytesOf(newKeys, 1, OVERHEAD) + bytesOf(mappings, 2, 3 * OVERHEAD)
    return {
      pauses: { reads: hasLog ? 'go-on' : writes, writes, everywhere: true },
      diskBytes: hasLog ? 2 * newPages : newPages,
      onFailure: 'unchanged',
    }
  },
}
