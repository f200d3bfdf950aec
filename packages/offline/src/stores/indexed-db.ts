import { KeywrightError } from '@keywright/core'
import type { OfflineStore, StoreTransaction } from './store.js'

const TABLE = 'state'

/** A store in the IndexedDB database `keywright:<name>`, which all tabs of an origin share. */
export function indexedDbStore(name: string): OfflineStore {
  if (typeof name !== 'string' || name === '') {
    throw new KeywrightError('INVALID_OPTION', "indexedDbStore() needs a name, such as the user's id.")
  }
  const fullName = `keywright:${name}`
  let opening: Promise<IDBDatabase> | undefined
  let channel: BroadcastChannel | undefined

  function otherTabs(): BroadcastChannel | undefined {
    if (channel || typeof BroadcastChannel === 'undefined') return channel
    channel = new BroadcastChannel(fullName)
    // In Node, as under a test runner, it would keep the process alive.
    ;(channel as { unref?(): void }).unref?.()
    return channel
  }

  async function begin(mode: 'read' | 'write', mayReopen = true): Promise<IDBTransaction> {
    opening ??= open(fullName)
    const current = opening
    try {
      const db = await current
      // By default a commit is reported before it is on disk, and a power cut would repeat keys.
      return db.transaction(TABLE, mode === 'read' ? 'readonly' : 'readwrite', { durability: 'strict' })
    } catch (error) {
      // The connection closes when storage is cleared, and a browser may close it in the background.
      if (opening === current) opening = undefined
      if (mayReopen && (error as Error).name === 'InvalidStateError') return begin(mode, false)
      throw error
    }
  }

  return {
    async transact(mode, work) {
      const tx = await begin(mode)
      const ended = new Promise<void>((resolve, reject) => {
        tx.oncomplete = () => resolve()
        tx.onabort = () => reject(tx.error ?? new Error('IndexedDB aborted the transaction.'))
      })
      const access = accessTo(tx.objectStore(TABLE))
      const working = work(access).catch((error: unknown) => {
        abort(tx)
        throw error
      })
      const [result] = await Promise.all([working, ended])
      if (access.changed) otherTabs()?.postMessage(null)
      return result
    },
    watch(listener) {
      const source = otherTabs()
      const notify = (): void => listener()
      source?.addEventListener('message', notify)
      return () => source?.removeEventListener('message', notify)
    },
    async close() {
      const closing = opening
      channel?.close()
      channel = undefined
      opening = undefined
      ;(await closing?.catch(() => undefined))?.close()
    },
  }
}

async function open(name: string): Promise<IDBDatabase> {
  if (typeof indexedDB === 'undefined') {
    throw new KeywrightError('UNSUPPORTED', 'There is no IndexedDB here. In Node, use fileStore(path).')
  }
  const request = indexedDB.open(name, 1)
  request.onupgradeneeded = () => request.result.createObjectStore(TABLE)
  const db = await resultOf(request).catch((cause: Error) => {
    if (cause.name !== 'VersionError') throw cause
    const message = `A later release wrote the IndexedDB database "${name}". Upgrade Keywright.`
    throw new KeywrightError('FORMAT_TOO_NEW', message, { cause })
  })
  db.onversionchange = () => db.close()
  return db
}

function accessTo(table: IDBObjectStore): StoreTransaction & { readonly changed: boolean } {
  let changed = false
  // A write that fails aborts the transaction, so nothing needs to wait for one.
  const written = (_request: IDBRequest): void => {
    changed = true
  }
  return {
    get changed(): boolean {
      return changed
    },
    get: (name) => resultOf(table.get(name)),
    list: (prefix, limit) => resultOf(table.getAll(IDBKeyRange.bound(prefix, `${prefix}\uffff`), limit)),
    set: async (name, value) => written(table.put(value, name)),
    delete: async (name) => written(table.delete(name)),
  }
}

function abort(tx: IDBTransaction): void {
  try {
    tx.abort()
  } catch {
    // It has ended already, which is why the work failed.
  }
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result)
    request.onerror = () => reject(request.error)
  })
}
