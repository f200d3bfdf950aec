import type { OwnTable } from './own-table.js'

export const COUNTER_NAME_BYTES = 512
export const APP_LABEL_BYTES = 512
const LAYOUT_BYTES = 255

/**
 * `next_value` is the first key that nobody holds, and only rises. Once `partition_size` is set, application
 * ids divide the keys above it and it stands still. `max_value` is the column's limit, kept for reports.
 */
export const counterTable: OwnTable = {
  name: 'keywright_counters',
  columns: [
    { name: 'name', type: 'bytes', length: COUNTER_NAME_BYTES },
    { name: 'next_value', type: 'int64' },
    { name: 'max_value', type: 'int64', nullable: true },
    { name: 'partition_size', type: 'int64', nullable: true },
  ],
  primaryKey: ['name'],
}

/** No key of a node has been or will be stamped at or after `reserved_until_ms`. Each write raises `fence`. */
export const nodeTable: OwnTable = {
  name: 'keywright_nodes',
  columns: [
    { name: 'layout', type: 'bytes', length: LAYOUT_BYTES },
    { name: 'node', type: 'int64' },
    { name: 'reserved_until_ms', type: 'int64' },
    { name: 'fence', type: 'int64' },
  ],
  primaryKey: ['layout', 'node'],
}

/** The bit layout and epoch of each column that leases nodes. `lease/history/rows.ts` keeps its records here too. */
export const layoutTable: OwnTable = {
  name: 'keywright_layouts',
  columns: [
    { name: 'name', type: 'bytes', length: COUNTER_NAME_BYTES },
    { name: 'layout', type: 'bytes', length: LAYOUT_BYTES },
  ],
  primaryKey: ['name'],
}

/** The registry of application ids. A random `token` lets a holder tell whether its transaction rolled back. */
export const appTable: OwnTable = {
  name: 'keywright_apps',
  columns: [
    { name: 'id', type: 'int64' },
    { name: 'label', type: 'bytes', length: APP_LABEL_BYTES },
    { name: 'issued_at_ms', type: 'int64' },
    { name: 'token', type: 'int64', nullable: true },
  ],
  primaryKey: ['id'],
}

export const leaseTables: readonly OwnTable[] = [counterTable, nodeTable, layoutTable, appTable]
