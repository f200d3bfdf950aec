import { KeywrightError, uuidv4 } from '@keywright/core'
import type { Failure, LeaseRoute, Wire, Write } from '../protocol/messages.js'
import type { OfflineStore, StoreTransaction } from '../stores/store.js'

/** The version of the records below. */
const FORMAT = 1

interface Meta {
  readonly format: number
  /** Tells this storage from the caller's others. Cleared storage gets a new one. */
  readonly clientId: string
  readonly synced: boolean
  /** The number of the newest queued write. */
  lastWrite: number
}

export interface Entry {
  readonly entity: string
  readonly key: Wire
  values: Wire
  /** The local version. It only rises, so after a conflict it may be ahead of the server's. */
  version: number
  /** Kept until the server has answered. */
  removed: boolean
  /** The version that the server has once the queued writes are applied. Absent for no row there. */
  server?: number | undefined
  queued: number
  conflict?: OpenConflict | undefined
}

export interface OpenConflict extends Omit<Failure, 'status'> {
  /** The server's version that the failed write expected. Absent if it was a create. */
  readonly base?: number | undefined
  /** The fields that this client has written since. */
  changed: string[]
}

export interface Queued {
  readonly number: number
  readonly write: Write
}

export interface Stock {
  /** Keys from `next` up to `end` are left, of those from `start`. With `appId`, they are local ids. */
  ranges: { readonly appId?: number; readonly start: string; next: string; readonly end: string }[]
  /** The lease that was asked for and not yet answered. Every tab repeats it, and only one stores the answer. */
  asking?: { readonly id: string; readonly route: LeaseRoute; readonly count?: number | undefined }
}

/** Not `crypto.randomUUID`, which a page served over plain HTTP lacks. */
export function newId(): string {
  return uuidv4().next()
}

export function rowName(entity: string, key: Wire): string {
  return `${JSON.stringify(entity)}/${JSON.stringify(key)}`
}

/** The client's records, inside one transaction of its store. */
export class State {
  readonly meta: Meta
  readonly #tx: StoreTransaction

  private constructor(tx: StoreTransaction, meta: Meta) {
    this.#tx = tx
    this.meta = meta
  }

  static async run<T>(
    store: OfflineStore,
    synced: boolean,
    mode: 'read' | 'write',
    work: (state: State) => Promise<T>,
  ): Promise<T> {
    return store.transact(mode, async (tx) => {
      const before = await tx.get('meta')
      const meta: Meta = before
        ? JSON.parse(before)
        : { format: FORMAT, clientId: newId(), synced, lastWrite: 0 }
      if (meta.format > FORMAT) {
        throw new KeywrightError('FORMAT_TOO_NEW', 'A later release wrote this store. Upgrade Keywright.')
      }
      if (meta.synced !== synced) {
        throw new KeywrightError(
          'INVALID_OPTION',
          'versionedStore() and offlineClient() cannot share a store, as only one queues its writes. Give each its own.',
        )
      }
      const result = await work(new State(tx, meta))
      const after = JSON.stringify(meta)
      if (mode === 'write' && after !== before) await tx.set('meta', after)
      return result
    })
  }

  entry(entity: string, key: Wire): Promise<Entry | undefined> {
    return this.#get(`row/${rowName(entity, key)}`)
  }

  entries(entity: string): Promise<Entry[]> {
    return this.#list(`row/${JSON.stringify(entity)}/`)
  }

  /** Stores an entry, or deletes a removed one that the server has nothing more to say about. */
  async save(entry: Entry): Promise<void> {
    const name = `row/${rowName(entry.entity, entry.key)}`
    const gone = entry.removed && entry.queued === 0 && !entry.conflict
    await (gone ? this.#tx.delete(name) : this.#tx.set(name, JSON.stringify(entry)))
  }

  /** Opens or closes an entry's conflict, and keeps the list of them. The caller saves the entry. */
  async setConflict(entry: Entry, conflict: OpenConflict | undefined): Promise<void> {
    const { entity, key } = entry
    const name = `conflict/${rowName(entity, key)}`
    entry.conflict = conflict
    await (conflict ? this.#tx.set(name, JSON.stringify({ entity, key })) : this.#tx.delete(name))
  }

  async conflicted(): Promise<Entry[]> {
    const entries: Entry[] = []
    for (const { entity, key } of await this.#list<Entry>('conflict/')) {
      entries.push((await this.entry(entity, key)) as Entry)
    }
    return entries
  }

  enqueue(write: Write): Promise<void> {
    const number = ++this.meta.lastWrite
    return this.#tx.set(queuedName(number), JSON.stringify({ number, write }))
  }

  queue(limit?: number): Promise<Queued[]> {
    return this.#list('write/', limit)
  }

  /** Takes a write off the queue. `false` if another tab has, or the storage was cleared. */
  async dequeue({ number, write }: Queued): Promise<boolean> {
    const stored = await this.#get<Queued>(queuedName(number))
    if (stored?.write.id !== write.id) return false
    await this.#tx.delete(queuedName(number))
    return true
  }

  async stock(name: string): Promise<Stock> {
    return (await this.#get<Stock>(`stock/${name}`)) ?? { ranges: [] }
  }

  saveStock(name: string, stock: Stock): Promise<void> {
    return this.#tx.set(`stock/${name}`, JSON.stringify(stock))
  }

  async #get<T>(name: string): Promise<T | undefined> {
    const text = await this.#tx.get(name)
    return text ? JSON.parse(text) : undefined
  }

  async #list<T>(prefix: string, limit?: number): Promise<T[]> {
    return (await this.#tx.list(prefix, limit)).map((text) => JSON.parse(text))
  }
}

function queuedName(number: number): string {
  return `write/${String(number).padStart(16, '0')}`
}
