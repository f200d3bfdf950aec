import { isObject, isVersion, WRITES_PER_SYNC, type WriteResult } from '../protocol/messages.js'
import { nextBatch } from './batch.js'
import { openConflict } from './conflicts.js'
import type { Local } from './local.js'
import type { Ownership } from './ownership.js'
import { QueueIndex } from './queue-index.js'
import type { LocalRecord, Queued } from './records.js'
import type { State } from './state.js'
import { strangeAnswer } from './transport.js'

/**
 * Sends the queue, always from its head, until it is empty. A write therefore travels behind every earlier
 * write of its row that is not known to be applied, and the server skips it if one of those fails.
 */
export async function push(local: Local, ownership: Ownership): Promise<void> {
  const index = new QueueIndex()
  let limit = WRITES_PER_SYNC
  for (;;) {
    const { clientId, batch, hasMore } = await local.read(async (state) => {
      const batch = await nextBatch(state, limit)
      const hasMore = batch.at(-1)?.number !== state.meta.lastWrite
      return { clientId: state.meta.clientId, batch, hasMore }
    })
    if (batch.length === 0) return
    const { results } = await ownership.post('sync', clientId, { writes: batch.map(({ write }) => write) })
    if (!answers(batch, results)) throw strangeAnswer('sync')
    await local.write((state) => settle(local, state, index, batch, results))
    // Where only a few large writes fit a request, a hundred are not read for each.
    limit = hasMore ? 2 * batch.length : WRITES_PER_SYNC
  }
}

/** Nothing precedes the first write, so it is never skipped, and each answer shortens the queue. */
function answers(batch: readonly Queued[], results: unknown): results is WriteResult[] {
  const fits = (result: unknown, at: number): boolean =>
    isObject(result) &&
    result.id === batch[at]?.write.id &&
    (result.status === 'applied' || result.status === 'conflict' || (result.status === 'skipped' && at > 0))
  return Array.isArray(results) && results.length === batch.length && results.every(fits)
}

async function settle(
  local: Local,
  state: State,
  index: QueueIndex,
  batch: readonly Queued[],
  results: WriteResult[],
): Promise<void> {
  // One read for the batch, in place of one for each write.
  await state.queue(batch.length)
  for (const [at, { number, write }] of batch.entries()) {
    const result = results[at] as WriteResult
    const queued = result.status !== 'skipped' && (await state.stillQueued(number, write.id))
    if (!queued) continue
    const entry = (await state.entry(write.entity, write.key)) as LocalRecord
    entry.queued--
    const later = index.after(state, queued, entry.queued)
    if (result.status === 'conflict') {
      const writes = [queued]
      for await (const each of later) writes.push(each)
      await openConflict(state, local.models.get(write.entity), entry, result, writes)
      continue
    }
    const startedAt = write.operation === 'create' && isVersion(result.version) ? result.version : 1
    if (startedAt !== 1) await shiftVersions(state, entry, later, startedAt - 1)
    await state.dequeue(queued)
    await state.save(entry)
  }
}

/** The writes behind a create count from version 1. This moves them to where the server started the row. */
async function shiftVersions(
  state: State,
  entry: LocalRecord,
  later: AsyncIterable<Queued>,
  shift: number,
): Promise<void> {
  for await (const { number, write } of later) {
    await state.saveQueued({ number, write: { ...write, version: (write.version as number) + shift } })
    // What follows a removal is about another row with the same key.
    if (write.operation === 'remove') return
  }
  entry.server = (entry.server as number) + shift
}
