import { WRITES_PER_SYNC } from '../protocol/messages.js'
import type { Queued } from './records.js'
import type { State } from './state.js'
import { bytesOf, WRITE_BYTES } from './writes.js'

/** As much of the head of the queue as one request holds, and at most `limit` writes. */
export async function nextBatch(state: State, limit: number = WRITES_PER_SYNC): Promise<Queued[]> {
  const batch: Queued[] = []
  let bytes = 0
  for (const queued of await state.queue(Math.min(limit, WRITES_PER_SYNC))) {
    bytes += bytesOf(queued.write)
    if (bytes > WRITE_BYTES && batch.length > 0) break
    batch.push(queued)
  }
  return batch
}
