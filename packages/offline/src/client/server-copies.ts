import { KeywrightError } from '@keywright/core'
import type { ServerCopy, Wire } from '../protocol/messages.js'
import { type Model, rowOf } from './local.js'
import type { Entry, OpenConflict } from './records.js'
import type { State } from './state.js'
import { drawKey, NO_KEY } from './stock.js'
import { create, record, rowError } from './writes.js'

export function describeConflict(model: Model, entry: Entry): object {
  const { key, version, removed } = entry
  const { code, message, theirs } = entry.conflict as OpenConflict
  return {
    ...{ entity: model.name, key: model.shape.decode(key), version, code, message },
    mine: removed ? undefined : rowOf(model, key, entry),
    theirs: theirs && rowOf(model, key, theirs),
  }
}

/** The server's row in an entry's place, under a version that no tab can have read before. */
function adopting(entity: string, key: Wire, { version: server, values }: ServerCopy, local: number): Entry {
  return { entity, key, values, version: Math.max(server, local + 1), removed: false, server, queued: 0 }
}

export async function receive(state: State, { name }: Model, key: Wire, copy: ServerCopy): Promise<void> {
  const entry = await state.entry(name, key)
  if (!entry) return state.save(adopting(name, key, copy, -1))
  if (entry.queued > 0 || entry.conflict || copy.version < (entry.server ?? 0)) return
  if (copy.version !== entry.server) return state.save(adopting(name, key, copy, entry.version))
  // The same version may bring defaults that the server filled in.
  const values = { ...entry.values, ...copy.values }
  if (JSON.stringify(values) !== JSON.stringify(entry.values)) await state.save({ ...entry, values })
}

export async function evict(state: State, { name }: Model, key: Wire): Promise<boolean> {
  const entry = await state.entry(name, key)
  if (entry && (entry.queued > 0 || entry.conflict)) return false
  if (!entry || entry.removed) return true
  // The server may yet reach a version that is ahead of its own, and a tab that holds it would overwrite that row.
  const evicted = entry.version !== entry.server || undefined
  await state.save({ ...entry, values: {}, removed: true, server: undefined, evicted })
  return true
}

/** Ends a conflict with the server's side, or with this client's and `edits`. Returns the row that remains. */
export async function resolve(
  state: State,
  model: Model,
  key: Wire,
  version: number,
  edits: Wire | 'theirs',
): Promise<Entry | undefined | typeof NO_KEY> {
  const entry = await state.entry(model.name, key)
  if (!entry?.conflict) {
    const details = { entity: model.name, key: model.shape.decode(key) }
    throw new KeywrightError('NOT_FOUND', 'This conflict has been resolved, perhaps in another tab.', details)
  }
  if (entry.version !== version) {
    throw rowError('STALE_VERSION', model, key, { expectedVersion: version, currentVersion: entry.version })
  }
  const { code, theirs, base, changed } = entry.conflict
  const keyIsLost = code === 'ALREADY_EXISTS' || code === 'KEY_NOT_ISSUED' || code === 'NOT_FOUND'
  // Only after STALE_VERSION has the user chosen between the two; a refused write keeps the version it expected.
  const server = code === 'STALE_VERSION' ? theirs?.version : base
  const removed = entry.removed && Object.keys(edits).length === 0

  if (edits === 'theirs' || keyIsLost || (removed && server === undefined)) {
    let moved: Entry | undefined
    if (edits !== 'theirs' && !removed) {
      const newKey = await drawKey(state, model.shape)
      if (newKey === NO_KEY) return newKey
      moved = await create(state, model, newKey, { ...entry.values, ...edits })
    }
    const kept = theirs && adopting(model.name, key, theirs, version)
    await state.setConflict(entry, undefined)
    await state.save(kept ?? { ...entry, removed: true })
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
