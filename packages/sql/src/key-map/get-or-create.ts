import { Buffer } from 'node:buffer'
import { type KeyValue, KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import type { Resolved } from '../handle.js'
import type { Draw } from '../keys/fillers.js'
import { INTERNAL_KEY_BYTES } from '../tables/key-maps.js'
import type { Task } from '../task.js'
import type { Mapping, MappingStore } from './store.js'

/** New keys are tried this often when they turn out to belong to other ids. */
const KEY_ATTEMPTS = 3

/** The stored form of a key. Throws `INVALID_KEY` rather than let a database cut it short. */
export function encodeKey(key: KeyValue): string {
  const stored = String(key)
  if (Buffer.byteLength(stored) <= INTERNAL_KEY_BYTES) return stored
  throw new KeywrightError(
    'INVALID_KEY',
    `A key map holds keys of at most ${INTERNAL_KEY_BYTES} bytes. Use shorter keys.`,
  )
}

/**
 * Resolves one batch of distinct, sorted ids. The primary key picks the winner of a race, and a call
 * knows that it won by finding the key that it offered. `offered` outlives a failed try, so that a call
 * whose insert committed before a later statement failed still reports `created`.
 */
export function* getOrCreate<Tx>(
  store: MappingStore<Tx>,
  draw: Draw<Tx>,
  ids: readonly string[],
  offered: Map<string, string>,
  session: Session<Tx>,
): Task<Resolved<string>[]> {
  const found = yield* store.read(session, ids)
  for (let attempt = 0; found.size < ids.length; attempt++) {
    if (attempt === KEY_ATTEMPTS) {
      throw new KeywrightError(
        'ALREADY_EXISTS',
        'The strategy keeps making keys that other ids of this key map have. Give each process its own node, or fix the custom strategy.',
      )
    }
    const missing = ids.filter((id) => !found.has(id))
    const keys = yield* draw(missing.length, session)
    const offers = missing.map((id, index): Mapping => [id, encodeKey(keys[index] as KeyValue)])
    for (const [id, key] of offers) offered.set(id, key)
    const stored = (yield* store.insert(session, offers))
      ? offers
      : yield* store.readAfterInsert(session, missing)
    for (const [id, key] of stored) found.set(id, key)
  }
  return ids.map((id) => ({ key: found.get(id) as string, created: found.get(id) === offered.get(id) }))
}
