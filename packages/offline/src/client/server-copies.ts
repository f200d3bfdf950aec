import { CONFLICT_MESSAGES, type ServerCopy, type Wire } from '../protocol/messages.js'
import type { ClientModel } from './model.js'
import type { LocalRecord, OpenConflict } from './records.js'
import type { State } from './state.js'

/** A read that was overtaken lags by far less. A row whose key came again starts at an unrelated version. */
const LONGEST_LAG = 2 ** 16

/** Whether `copy` was read before the server reached the `known` version. */
function isOutdated(copy: ServerCopy, known = 0): boolean {
  return copy.version < known && known - copy.version < LONGEST_LAG
}

/** The server's row in an entry's place, under a version that no tab can have read before. */
export function adopting(
  entity: string,
  key: Wire,
  { version: server, values }: ServerCopy,
  local: number,
): LocalRecord {
  return { entity, key, values, version: Math.max(server, local + 1), removed: false, server, queued: 0 }
}

export async function receive(
  state: State,
  { name }: ClientModel,
  key: Wire,
  copy: ServerCopy,
): Promise<void> {
  const entry = await state.entry(name, key)
  if (!entry) return state.save(adopting(name, key, copy, -1))
  if (entry.conflict) return receiveTheirs(state, entry, entry.conflict, copy)
  if (entry.queued > 0 || isOutdated(copy, entry.server)) return
  if (copy.version !== entry.server) return state.save(adopting(name, key, copy, entry.version))
  // The same version may bring defaults that the server filled in.
  const values = { ...entry.values, ...copy.values }
  if (JSON.stringify(values) !== JSON.stringify(entry.values)) await state.save({ ...entry, values })
}

/** Keeps the server's side of a conflict current. */
async function receiveTheirs(
  state: State,
  entry: LocalRecord,
  conflict: OpenConflict,
  copy: ServerCopy,
): Promise<void> {
  const known = conflict.theirs?.version ?? conflict.base
  if (copy.version === known || isOutdated(copy, known)) return
  const theirs = { version: copy.version, values: copy.values }
  await state.save({ ...entry, conflict: { ...conflict, theirs } })
}

/** The server no longer has the row. A queued write is left to learn that from `sync()`. */
export async function receiveRemoval(state: State, model: ClientModel, key: Wire): Promise<void> {
  const entry = await state.entry(model.name, key)
  if (!entry?.conflict) {
    await evict(state, model, key)
    return
  }
  const { theirs, ...conflict } = entry.conflict
  if (!theirs) return
  if (entry.removed) {
    await state.setConflict(entry, undefined)
    return state.save(versionAlone(entry))
  }
  const wasCreate = conflict.base === undefined
  const cause = wasCreate ? {} : ({ code: 'NOT_FOUND', message: CONFLICT_MESSAGES.NOT_FOUND } as const)
  await state.save({ ...entry, conflict: { ...conflict, ...cause } })
}

export async function evict(state: State, { name }: ClientModel, key: Wire): Promise<boolean> {
  const entry = await state.entry(name, key)
  if (entry && (entry.queued > 0 || entry.conflict)) return false
  if (!entry || entry.removed) return true
  await state.save(entry.version === entry.server ? { ...entry, removed: true } : versionAlone(entry))
  return true
}

/**
 * What is left of a dropped row whose version the server never had. The server may yet reach that version,
 * and a tab that still holds it would then overwrite a row that it has not seen.
 */
export function versionAlone(entry: LocalRecord): LocalRecord {
  return { ...entry, values: {}, removed: true, server: undefined, evicted: true }
}
