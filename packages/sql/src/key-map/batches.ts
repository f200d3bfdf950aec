import { Buffer } from 'node:buffer'

/** MySQL takes ids as hexadecimal, and a server may allow no more than 4 MB for a statement. */
const BATCH_BYTES = 1_000_000

export interface ExternalIdBatch {
  /** Each id once, in order. */
  readonly distinct: string[]
  /** Where these ids stand in the input: in the same order, and an id's repeats in the input's. */
  readonly places: number[]
}

/** The ids in one order for all callers, so that two batches never wait for each other's rows. */
export function sortedBatches(ids: readonly string[], size: number): ExternalIdBatch[] {
  const idAt = (at: number): string => ids[at] as string
  const batches: ExternalIdBatch[] = []
  let batch: ExternalIdBatch | undefined
  let bytes = 0
  for (const at of [...ids.keys()].sort((a, b) => (idAt(a) < idAt(b) ? -1 : Number(idAt(a) !== idAt(b))))) {
    if (!batch || idAt(at) !== batch.distinct.at(-1)) {
      if (!batch || batch.distinct.length === size || bytes >= BATCH_BYTES) {
        bytes = 0
        batch = { distinct: [], places: [] }
        batches.push(batch)
      }
      batch.distinct.push(idAt(at))
      bytes += Buffer.byteLength(idAt(at))
    }
    batch.places.push(at)
  }
  return batches
}
