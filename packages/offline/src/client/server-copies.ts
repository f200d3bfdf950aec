import type { ServerCopy, Wire } from '../protocol/messages.js'
import type { Model } from './model.js'
import type { Entry } from './records.js'
import type { State } from './state.js'

/** The server's row in an entry's place, under a version that no tab can have read before. */
export function adopting(
  entity: string,
  key: Wire,
  { version: server, values }: ServerCopy,
  local: number,
): Entry {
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
  await state.save(entry.version === entry.server ? { ...entry, removed: true } : versionAlone(entry))
  return true
}

/**
 * What is left of a dropped row whose version the server never had. The server may yet reach that version,
 * and a tab that still holds it would then overwrite a row that it has not seen.
 */
export function versionAlone(entry: Entry): Entry {
  return { ...entry, values: {}, removed: true, server: undefined, evicted: true }
}
