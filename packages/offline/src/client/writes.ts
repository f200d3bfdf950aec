import { KeywrightError } from '@keywright/core'
import { SYNC_BODY_BYTES, type SyncWrite, type Wire } from '../protocol/messages.js'
import type { ClientModel } from './model.js'
import { type LocalRecord, newId } from './records.js'
import type { State } from './state.js'

/** Half of a request, so that any write fits one. */
export const WRITE_BYTES: number = SYNC_BODY_BYTES / 2

export function bytesOf(write: SyncWrite): number {
  return new TextEncoder().encode(JSON.stringify(write)).length
}

export function rowError(
  code: 'ALREADY_EXISTS' | 'NOT_FOUND' | 'STALE_VERSION',
  { name, shape }: ClientModel,
  key: Wire,
  versions?: { expectedVersion: number; currentVersion: number },
): KeywrightError {
  const problem = {
    ALREADY_EXISTS: 'exists already. Give its version to overwrite it, or no key to add a row',
    NOT_FOUND: 'is not in this store. Leave the version out to create it',
    STALE_VERSION: `has version ${versions?.currentVersion}, not ${versions?.expectedVersion}. Read it again`,
  }[code]
  const details = { entity: name, key: shape.decode(key), ...versions }
  return new KeywrightError(
    code,
    `"${name}" with the key ${Object.values(key).join(', ')} ${problem}.`,
    details,
  )
}

export async function create(
  state: State,
  model: ClientModel,
  key: Wire,
  values: Wire,
): Promise<LocalRecord> {
  const before = await state.entry(model.name, key)
  if (before && !before.removed) throw rowError('ALREADY_EXISTS', model, key)
  // A tab may still hold a removed row with this key, whose version must not pass for the new row's.
  const keyMayRepeat = !model.shape.madeOffline
  const passed = before?.version ?? (keyMayRepeat ? state.meta.highestGone : undefined)
  const version = (passed ?? 0) + 1
  const entry: LocalRecord = {
    queued: 0,
    ...before,
    entity: model.name,
    key,
    values,
    version,
    removed: false,
  }
  return record(state, { ...entry, evicted: undefined }, values)
}

/** Sets `changes` in the row that has `version`, or removes it if there are none. */
export async function change(
  state: State,
  model: ClientModel,
  key: Wire,
  version: number,
  changes: Wire | undefined,
): Promise<LocalRecord> {
  const entry = await state.entry(model.name, key)
  if (!entry || entry.removed) throw rowError('NOT_FOUND', model, key)
  if (entry.version !== version) {
    throw rowError('STALE_VERSION', model, key, { expectedVersion: version, currentVersion: entry.version })
  }
  if (!changes) return record(state, { ...entry, removed: true }, {})
  // What a spread row merely repeats must not undo the other side's edits when a conflict is resolved.
  const differs = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(entry.values[name])
  const changed = Object.fromEntries(Object.entries(changes).filter(differs))
  return record(state, { ...entry, values: { ...entry.values, ...changed }, version: version + 1 }, changed)
}

/** Saves an entry together with the write that tells the server of it. */
export async function record(state: State, entry: LocalRecord, values: Wire): Promise<LocalRecord> {
  const { entity, key, removed, server, conflict } = entry
  if (conflict) conflict.changed = [...new Set([...conflict.changed, ...Object.keys(values)])]
  else if (state.meta.synced) {
    const operation = removed ? 'remove' : server === undefined ? 'create' : 'update'
    const write: SyncWrite = {
      id: newId(),
      entity,
      operation,
      key,
      version: server,
      ...(!removed && { values }),
    }
    if (bytesOf(write) > WRITE_BYTES) {
      const message = `A write to "${entity}" holds at most ${WRITE_BYTES} bytes of JSON. Upload large values apart.`
      throw new KeywrightError('INVALID_OPTION', message, { entity })
    }
    await state.enqueue(write)
    entry.queued++
    entry.server = removed ? undefined : (server ?? 0) + 1
  }
  await state.save(entry)
  return entry
}
