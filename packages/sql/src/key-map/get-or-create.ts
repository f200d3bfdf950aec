import { Buffer } from 'node:buffer'
import { type KeyValue, KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import type { Resolved } from '../handle.js'
import { INTERNAL_KEY_BYTES } from '../tables/key-maps.js'
import type { Task } from '../task.js'
import type { MapKeys } from './map-keys.js'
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
 * knows that it won by finding the key that it offered. `offered`, by place, outlives a failed try, so that a call
 * whose insert committed before a later statement failed still reports `created`.
 */
export function* getOrCreate<Tx>(
  store: MappingStore<Tx>,
  { draw, areFree }: MapKeys<Tx>,
  ids: readonly string[],
  offered: string[],
  session: Session<Tx>,
): Task<Resolved<string>[]> {
  // The insert skips the ids that have keys, so reading first only saves keys and work. For new ids it saves none.
  const skipsRead = areFree && (yield* store.looksNew(session, ids))
  const found = skipsRead ? undefined : yield* store.read(session, ids)
  const keys = ids.map((id) => found?.get(id))
  for (let attempt = 0; keys.includes(undefined); attempt++) {
    if (attempt === KEY_ATTEMPTS) {
      throw new KeywrightError(
        'ALREADY_EXISTS',
        'The strategy keeps making keys that other ids of this key map have. Give each process its own node, or fix the custom strategy.',
      )
    }
    const missing = ids.map((_, at) => at).filter((at) => keys[at] === undefined)
    const drawn = yield* draw(missing.length, session)
    const offers = missing.map((at, index): Mapping => {
      offered[at] = encodeKey(drawn[index] as KeyValue)
      return [ids[at] as string, offered[at]]
    })
    const stored = (yield* store.insert(session, offers))
      ? undefined
      : yield* store.readAfterInsert(
          session,
          offers.map(([id]) => id),
        )
    for (const at of missing) keys[at] = stored ? stored.get(ids[at] as string) : offered[at]
  }
  return keys.map((key, at) => ({ key: key as string, created: key === offered[at] }))
}
