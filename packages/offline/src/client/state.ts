import { KeywrightError } from '@keywright/core'
import type { Wire, Write } from '../protocol/messages.js'
import type { OfflineStore, StoreTransaction } from '../stores/store.js'
import {
  type Entry,
  FORMAT,
  type Meta,
  newId,
  type OpenConflict,
  type Queued,
  rowName,
  type Stock,
} from './records.js'

/** The client's records, inside one transaction of its store. */
export class State {
  readonly meta: Meta
  /** Whether this transaction has written a record. */
  changed = false
  readonly #tx: StoreTransaction
  /** What has been read or written. In a browser, each read is a trip to another process. */
  readonly #known = new Map<string, string | undefined>()
  /** The prefixes under which every name is known. */
  readonly #listed: string[] = []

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

  async entries(entity: string): Promise<Entry[]> {
    const prefix = `row/${JSON.stringify(entity)}/`
    const entries = await this.#list<Entry>(prefix, ({ key }) => `row/${rowName(entity, key)}`)
    this.#listed.push(prefix)
    return entries
  }

  /** Stores an entry, or deletes a removed one that the server has nothing more to say about. */
  async save(entry: Entry): Promise<void> {
    const name = `row/${rowName(entry.entity, entry.key)}`
    const gone = entry.removed && entry.queued === 0 && !entry.conflict && !entry.evicted
    await this.#set(name, gone ? undefined : JSON.stringify(entry))
  }

  /** Opens or closes an entry's conflict, and keeps the list of them. The caller saves the entry. */
  async setConflict(entry: Entry, conflict: OpenConflict | undefined): Promise<void> {
    const { entity, key } = entry
    const name = `conflict/${rowName(entity, key)}`
    entry.conflict = conflict
    await this.#set(name, conflict && JSON.stringify({ entity, key }))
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
    return this.#set(queuedName(number), JSON.stringify({ number, write }))
  }

  queue(limit?: number): Promise<Queued[]> {
    return this.#list<Queued>('write/', ({ number }) => queuedName(number), limit)
  }

  /** Takes a write off the queue. `false` if another tab has, or the storage was cleared. */
  async dequeue({ number, write }: Queued): Promise<boolean> {
    const stored = await this.#get<Queued>(queuedName(number))
    if (stored?.write.id !== write.id) return false
    await this.#set(queuedName(number), undefined)
    return true
  }

  async stock(name: string): Promise<Stock> {
    return (await this.#get<Stock>(`stock/${name}`)) ?? { ranges: [] }
  }

  saveStock(name: string, stock: Stock): Promise<void> {
    return this.#set(`stock/${name}`, JSON.stringify(stock))
  }

  async #get<T>(name: string): Promise<T | undefined> {
    const isKnown = this.#known.has(name) || this.#listed.some((prefix) => name.startsWith(prefix))
    if (!isKnown) this.#known.set(name, await this.#tx.get(name))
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

function queuedName(number: number): string {
  return `write/${String(number).padStart(16, '0')}`
}
