import { KeywrightError } from '@keywright/core'
import type { SyncWrite, Wire } from '../protocol/messages.js'
import type { OfflineStore, StoreTransaction } from '../stores/store.js'
import {
  FORMAT,
  type LocalRecord,
  type Meta,
  newId,
  type OpenConflict,
  type Queued,
  rowName,
  type StoredStock,
} from './records.js'

/** For more rows than this, listing a small entity is cheaper than a read for each. */
const LIST_ABOVE = 50

/** Who has opened a store: a client, which syncs, or a versioned store. */
export interface Opener {
  readonly synced: boolean
  readonly caller?: string | undefined
}

/** The client's records, inside one transaction of its store. */
export class State {
  readonly meta: Meta
  /** Whether this transaction has written a record. */
  changed = false
  readonly #tx: StoreTransaction
  /** What has been read or written. In a browser, each read is a trip to another process. */
  readonly #known = new Map<string, string | undefined>()

  private constructor(tx: StoreTransaction, meta: Meta) {
    this.#tx = tx
    this.meta = meta
  }

  static async run<T>(
    store: OfflineStore,
    { synced, caller }: Opener,
    mode: 'read' | 'write',
    work: (state: State) => Promise<T>,
  ): Promise<T> {
    return store.transact(mode, async (tx) => {
      const before = await tx.get('meta')
      const meta: Meta = before
        ? JSON.parse(before)
        : { format: FORMAT, clientId: newId(), synced, lastWrite: 0, owner: synced ? { caller } : undefined }
      if (meta.format > FORMAT) {
        throw new KeywrightError('FORMAT_TOO_NEW', 'A later release wrote this store. Upgrade Keywright.')
      }
      if (meta.synced !== synced) {
        throw new KeywrightError(
          'INVALID_OPTION',
          'versionedStore() and offlineClient() cannot share a store, as only one queues its writes. Give each its own.',
        )
      }
      if (caller !== undefined && caller !== (meta.owner?.caller ?? caller)) {
        const message = 'This store belongs to another caller. Give each caller a store of their own.'
        throw new KeywrightError('NOT_AUTHORIZED', message)
      }
      const result = await work(new State(tx, meta))
      const after = JSON.stringify(meta)
      if (mode === 'write' && after !== before) await tx.set('meta', after)
      return result
    })
  }

  entry(entity: string, key: Wire): Promise<LocalRecord | undefined> {
    return this.#get(entryName(entity, key))
  }

  entries(entity: string): Promise<LocalRecord[]> {
    return this.#list<LocalRecord>(entryPrefix(entity))
  }

  /** Reads these rows ahead of their use, in a few trips and with work in step with their number. */
  async preload(entity: string, keys: readonly Wire[]): Promise<void> {
    const limit = 2 * keys.length
    const nameOf = ({ key }: LocalRecord): string => entryName(entity, key)
    const listed = keys.length > LIST_ABOVE && (await this.#list(entryPrefix(entity), nameOf, limit))
    const allAreKnown = listed && listed.length < limit
    const unknown = keys.map((key) => entryName(entity, key)).filter((name) => !this.#known.has(name))
    if (allAreKnown) for (const name of unknown) this.#known.set(name, undefined)
    else await Promise.all(unknown.map((name) => this.#get(name)))
  }

  /** Stores an entry, or deletes a removed one that the server has nothing more to say about. */
  async save(entry: LocalRecord): Promise<void> {
    const name = entryName(entry.entity, entry.key)
    const gone = entry.removed && entry.queued === 0 && !entry.conflict && !entry.evicted
    if (gone) this.meta.highestGone = Math.max(this.meta.highestGone ?? 0, entry.version)
    await this.#set(name, gone ? undefined : JSON.stringify(entry))
  }

  /** Opens or closes an entry's conflict, and keeps the list of them. The caller saves the entry. */
  async setConflict(entry: LocalRecord, conflict: OpenConflict | undefined): Promise<void> {
    const { entity, key } = entry
    const name = `conflict/${rowName(entity, key)}`
    entry.conflict = conflict
    await this.#set(name, conflict && JSON.stringify({ entity, key }))
  }

  async conflicted(): Promise<LocalRecord[]> {
    const rows = await this.#list<LocalRecord>('conflict/')
    return (await Promise.all(rows.map(({ entity, key }) => this.entry(entity, key)))) as LocalRecord[]
  }

  enqueue(write: SyncWrite): Promise<void> {
    return this.saveQueued({ number: ++this.meta.lastWrite, write })
  }

  saveQueued(queued: Queued): Promise<void> {
    return this.#set(queuedName(queued.number), JSON.stringify(queued))
  }

  queue(limit?: number): Promise<Queued[]> {
    return this.#list<Queued>('write/', ({ number }) => queuedName(number), limit)
  }

  queued(number: number): Promise<Queued | undefined> {
    return this.#get(queuedName(number))
  }

  /** `undefined` if another tab has taken the write off the queue, or the storage was cleared. */
  async stillQueued(number: number, id: string): Promise<Queued | undefined> {
    const stored = await this.queued(number)
    return stored?.write.id === id ? stored : undefined
  }

  dequeue({ number }: Queued): Promise<void> {
    return this.#set(queuedName(number), undefined)
  }

  async stock(name: string): Promise<StoredStock> {
    return (await this.#get<StoredStock>(`stock/${name}`)) ?? { ranges: [] }
  }

  saveStock(name: string, stock: StoredStock): Promise<void> {
    return this.#set(`stock/${name}`, JSON.stringify(stock))
  }

  async #get<T>(name: string): Promise<T | undefined> {
    if (!this.#known.has(name)) this.#known.set(name, await this.#tx.get(name))
    const text = this.#known.get(name)
    return text ? JSON.parse(text) : undefined
  }

  #set(name: string, text: string | undefined): Promise<void> {
    this.changed = true
    this.#known.set(name, text)
    return text === undefined ? this.#tx.delete(name) : this.#tx.set(name, text)
  }

  async #list<T>(prefix: string, nameOf?: (record: T) => string, limit?: number): Promise<T[]> {
    return (await this.#tx.list(prefix, limit)).map((text) => {
      const record: T = JSON.parse(text)
      if (nameOf) this.#known.set(nameOf(record), text)
      return record
    })
  }
}

function entryName(entity: string, key: Wire): string {
  return `row/${rowName(entity, key)}`
}

function entryPrefix(entity: string): string {
  return `row/${JSON.stringify(entity)}/`
}

function queuedName(number: number): string {
  return `write/${String(number).padStart(16, '0')}`
}
