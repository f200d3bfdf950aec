import { Buffer } from 'node:buffer'
import type { EntityModel } from '../host.js'
import { isRecord, type Row } from '../row.js'

const ROWS_PER_INSERT = 500
/** Below SQLite's limit of 32,766 parameters in a statement. */
const VALUES_PER_INSERT = 10_000
/** MySQL drops a connection that sends more than `max_allowed_packet`. Escaped, this still fits in one megabyte. */
const BYTES_PER_INSERT = 256 * 1024
const BYTES_PER_SCALAR = 32

/** Splits entries, in order, into batches that fit one statement. A row that is too large alone goes alone. */
export function insertBatches<Tx, Entry extends { readonly row: Row }>(
  entries: readonly Entry[],
  model: EntityModel<Tx>,
): Entry[][] {
  const { valuesPerStatement } = model.rows
  // An ORM may send a value for each property, given or not. It must not have to split a batch again.
  const mostValues = Math.min(VALUES_PER_INSERT, valuesPerStatement ?? VALUES_PER_INSERT)
  const mostRows = Math.floor(Math.min(ROWS_PER_INSERT, mostValues / model.properties.length))
  const batches: Entry[][] = []
  let batch: Entry[] | undefined
  let batchBytes = 0
  let batchColumns = ''
  for (const entry of entries) {
    const bytes = bytesOf(entry.row)
    const columns = valuesPerStatement === undefined ? '' : givenColumns(entry.row)
    const isFull = batch && (batch.length >= mostRows || batchBytes + bytes > BYTES_PER_INSERT)
    if (!batch || isFull || columns !== batchColumns) {
      batch = []
      batchColumns = columns
      batchBytes = 0
      batches.push(batch)
    }
    batch.push(entry)
    batchBytes += bytes
  }
  return batches
}

function givenColumns(row: Row): string {
  const given = Object.keys(row).filter((name) => row[name] !== undefined)
  return given.sort().join()
}

/** About how much a value adds to a statement. `enclosing` holds the objects around it, which it may refer to. */
export function bytesOf(value: unknown, enclosing?: Set<unknown>): number {
  if (typeof value === 'string') return Buffer.byteLength(value)
  if (ArrayBuffer.isView(value)) return value.byteLength
  if ((!Array.isArray(value) && !isRecord(value)) || enclosing?.has(value)) return BYTES_PER_SCALAR
  const around = (enclosing ?? new Set()).add(value)
  let bytes = 0
  for (const [name, part] of Object.entries(value)) bytes += name.length + bytesOf(part, around)
  around.delete(value)
  return bytes
}
