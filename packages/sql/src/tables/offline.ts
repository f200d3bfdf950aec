import { COUNTER_NAME_BYTES } from './leases.js'
import type { OwnTable } from './own-table.js'

/** A SHA-256 in hexadecimal. */
const DIGEST_BYTES = 64

/**
 * The answer to each request that may be sent again. `id` is a digest of the caller and its name for the
 * request, `request` a digest of what it asked, and `answer` JSON that holds none of a row's values.
 */
export const receiptTable: OwnTable = {
  name: 'keywright_offline_receipts',
  columns: [
    { name: 'id', type: 'bytes', length: DIGEST_BYTES },
    { name: 'request', type: 'bytes', length: DIGEST_BYTES },
    { name: 'answer', type: 'text' },
    { name: 'answered_at_ms', type: 'int64' },
  ],
  primaryKey: ['id'],
}

/** The half-open ranges of each counter that went to a client. `holder` is a digest of caller and client. */
export const grantTable: OwnTable = {
  name: 'keywright_offline_grants',
  columns: [
    { name: 'name', type: 'bytes', length: COUNTER_NAME_BYTES },
    { name: 'range_start', type: 'int64' },
    { name: 'range_end', type: 'int64' },
    { name: 'holder', type: 'bytes', length: DIGEST_BYTES },
  ],
  primaryKey: ['name', 'range_start'],
}

export const offlineTables: readonly OwnTable[] = [receiptTable, grantTable]
