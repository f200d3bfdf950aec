import { KeywrightError } from '@keywright/core'
import type { ConflictOutcome, Wire } from '../protocol/messages.js'
import { type ClientModel, rowOf } from './model.js'
import type { LocalRecord, OpenConflict, Queued } from './records.js'
import { adopting, versionAlone } from './server-copies.js'
import type { State } from './state.js'
import { distrustStock, drawKey, NO_KEY } from './stock.js'
import { create, record, rowError } from './writes.js'

/**
 * Takes a row's `writes` off the queue, the first of which has failed, and keeps them as its conflict. An entity
 * that is no longer declared has no model.
 */
export async function openConflict(
  state: State,
  model: ClientModel | undefined,
  entry: LocalRecord,
  { code, message, theirs }: ConflictOutcome,
  writes: readonly Queued[],
): Promise<void> {
  const { write } = writes[0] as Queued
  const changed = new Set(writes.flatMap((queued) => Object.keys(queued.write.values ?? {})))
  for (const queued of writes) await state.dequeue(queued)
  entry.queued = 0
  const refusesKey = code === 'ALREADY_EXISTS' || code === 'KEY_NOT_ISSUED'
  if (model && refusesKey) await distrustStock(state, model.shape, entry.key)
  // Both sides agree that this client's row does not exist.
  if (entry.removed && (code === 'NOT_FOUND' || write.operation === 'create'))
    return state.save(versionAlone(entry))
  await state.setConflict(entry, { code, message, theirs, base: write.version, changed: [...changed] })
  await state.save(entry)
}

export function describeConflict(model: ClientModel, entry: LocalRecord): object {
  const { key, version, removed } = entry
  const { code, message, theirs } = entry.conflict as OpenConflict
  return {
    ...{ entity: model.name, key: model.shape.decode(key), version, code, message },
    mine: removed ? undefined : rowOf(model, key, entry),
    theirs: theirs && rowOf(model, key, theirs),
  }
}

/** The versions of a conflict's two sides, as the user saw them. */
export interface Seen {
  readonly version: number
  readonly theirVersion: unknown
}

/** Ends a conflict with the server's side, or with this client's and `edits`. Returns the row that remains. */
export async function resolve(
  state: State,
  model: ClientModel,
  key: Wire,
  { version, theirVersion }: Seen,
  edits: Wire | 'theirs',
): Promise<LocalRecord | undefined | typeof NO_KEY> {
  const entry = await state.entry(model.name, key)
  if (!entry?.conflict) {
    const details = { entity: model.name, key: model.shape.decode(key) }
    throw new KeywrightError('NOT_FOUND', 'This conflict has been resolved, perhaps in another tab.', details)
  }
  if (entry.version !== version) {
    throw rowError('STALE_VERSION', model, key, { expectedVersion: version, currentVersion: entry.version })
  }
  const { code, theirs, base, changed } = entry.conflict
  if (theirs?.version !== theirVersion) {
    throw new KeywrightError(
      'STALE_VERSION',
      "The server's side of this conflict has changed since it was read. Read conflicts() again.",
      { entity: model.name, key: model.shape.decode(key) },
    )
  }
  const keyIsLost = code === 'ALREADY_EXISTS' || code === 'KEY_NOT_ISSUED' || code === 'NOT_FOUND'
  // Only after STALE_VERSION has the user chosen between the two; a refused write keeps the version it expected.
  const server = code === 'STALE_VERSION' ? theirs?.version : base
  const removed = entry.removed && Object.keys(edits).length === 0

  if (edits === 'theirs' || keyIsLost || (removed && server === undefined)) {
    let moved: LocalRecord | undefined
    if (edits !== 'theirs' && !removed) {
      const newKey = await drawKey(state, model.shape)
      if (newKey === NO_KEY) return newKey
      moved = await create(state, model, newKey, { ...entry.values, ...edits })
    }
    const kept = theirs && adopting(model.name, key, theirs, version)
    await state.setConflict(entry, undefined)
    await state.save(kept ?? versionAlone(entry))
    return moved ?? kept
  }
  const mine = Object.entries(entry.values).filter(([name]) => changed.includes(name))
  const changes = { ...Object.fromEntries(mine), ...edits }
  const values = { ...entry.values, ...(server === theirs?.version && theirs?.values), ...changes }
  const next = Math.max(version, server ?? 0) + 1
  await state.setConflict(entry, undefined)
  await record(state, Object.assign(entry, { values, removed, server, version: next }), changes)
  return removed ? undefined : entry
}
