import { isObject, type Result, WRITES_PER_SYNC } from '../protocol/messages.js'
import { openConflict } from './conflicts.js'
import type { Local } from './local.js'
import { type Entry, type Queued, rowName } from './records.js'
import type { State } from './state.js'
import { strangeAnswer, type Transport } from './transport.js'
import { bytesOf, WRITE_BYTES } from './writes.js'

/**
 * Sends the queue, always from its head, until it is empty. A write therefore travels behind every earlier
 * write of its row that is not known to be applied, and the server skips it if one of those fails.
 */
export async function push(local: Local, transport: Transport): Promise<void> {
  for (;;) {
    const { clientId, head } = await local.read(async (state) => ({
      clientId: state.meta.clientId,
      head: await state.queue(WRITES_PER_SYNC),
    }))
    if (head.length === 0) return
    const batch = fitting(head)
    const { results } = await transport.post('sync', clientId, { writes: batch.map(({ write }) => write) })
    if (!answers(batch, results)) throw strangeAnswer('sync')
    await local.write((state) => settle(local, state, batch, results))
  }
}

function fitting(head: readonly Queued[]): Queued[] {
  let bytes = 0
  return head.filter(({ write }) => {
    bytes += bytesOf(write)
    return bytes <= WRITE_BYTES
  })
}

/** Nothing precedes the first write, so it is never skipped, and each answer shortens the queue. */
function answers(batch: readonly Queued[], results: unknown): results is Result[] {
  const fits = (result: unknown, at: number): boolean =>
    isObject(result) &&
    result.id === batch[at]?.write.id &&
    (result.status === 'applied' || result.status === 'conflict' || (result.status === 'skipped' && at > 0))
  return Array.isArray(results) && results.length === batch.length && results.every(fits)
}

async function settle(
  local: Local,
  state: State,
  batch: readonly Queued[],
  results: Result[],
): Promise<void> {
  // One read for the batch, in place of one for each write.
  await state.queue(batch.length)
  let rest: Queued[] | undefined
  for (const [at, queued] of batch.entries()) {
    const result = results[at] as Result
    if (result.status === 'skipped' || !(await state.dequeue(queued))) continue
    const { entity, key } = queued.write
    const entry = (await state.entry(entity, key)) as Entry
    entry.queued--
    if (result.status === 'conflict') {
      if (entry.queued > 0) rest ??= await state.queue()
      const name = rowName(entity, key)
      const later = (rest ?? []).filter(({ write }) => rowName(write.entity, write.key) === name)
      await openConflict(state, local.models.get(entity), entry, result, queued, later)
    } else await state.save(entry)
  }
}
