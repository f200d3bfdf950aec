import { Buffer } from 'node:buffer'
import { type KeyValue, KeywrightError } from '@keywright/core'
import type { ValueType } from '@keywright/core/internal'
import type { Session } from '../connection.js'
import type { ExternalId, Resolved } from '../handle.js'
import type { Host } from '../host.js'
import { convertKey } from '../keys/convert.js'
import type { Draw } from '../keys/fillers.js'
import { retryingConflicts } from '../retry.js'
import type { TableAccess } from '../tables/access.js'
import { keyMapTable, MAP_NAME_BYTES } from '../tables/key-maps.js'
import { isThenable, run, type Task, wait } from '../task.js'
import { sortedBatches } from './batches.js'
import { RecentCache } from './cache.js'
import { decodeExternalId, encodeExternalId } from './external-id.js'
import { encodeKey, getOrCreate } from './get-or-create.js'
import { MappingStore } from './store.js'

const CACHED_MAPPINGS = 100_000

/** Maps with this prefix belong to the `rekey` change, which rewrites them when a table is re-keyed again. */
export const REKEY_PREFIX = 'rekey:'

/** Where a map's new keys come from, and how callers hold them. */
export interface MapKeys<Tx> {
  readonly draw: Draw<Tx>
  readonly valueType: ValueType
  /** Throws `INVALID_KEY` for what is no key of this map. */
  parse(key: unknown): KeyValue
}

/** What all key maps of one handle share. It only ever holds what has committed. */
export class MapMemory {
  readonly cache: RecentCache = new RecentCache(CACHED_MAPPINGS)
  /** The keys that running `resolve` calls will deliver. */
  readonly resolving: Map<string, Promise<Resolved<string>>> = new Map()
}

export class KeyMapTasks<Tx> {
  readonly #host: Host<Tx>
  readonly #tables: TableAccess<Tx>
  readonly #memory: MapMemory
  readonly #name: string
  readonly #keys: MapKeys<Tx>
  readonly #store: MappingStore<Tx>
  readonly #need: string
  readonly #readOnly: boolean

  constructor(host: Host<Tx>, tables: TableAccess<Tx>, memory: MapMemory, name: string, keys: MapKeys<Tx>) {
    if (
      typeof name !== 'string' ||
      !/^[^\0\p{Surrogate}]+$/u.test(name) ||
      Buffer.byteLength(name) > MAP_NAME_BYTES
    ) {
      throw new KeywrightError(
        'INVALID_OPTION',
        `A key map's name is text of 1 to ${MAP_NAME_BYTES} bytes, as in kw.keyMap('legacy', uuidv7()).`,
      )
    }
    this.#host = host
    this.#tables = tables
    this.#memory = memory
    this.#name = name
    this.#keys = keys
    this.#readOnly = name.startsWith(REKEY_PREFIX)
    this.#store = new MappingStore(host.dialect, tables.name(keyMapTable), name)
    this.#need = `The key map "${name}" is stored in the database`
  }

  *resolve(external: unknown, session: Session<Tx>): Task<Resolved<KeyValue>> {
    this.#assertWritable()
    const id = encodeExternalId(external)
    const cached = this.#memory.cache.get(this.#name, id)
    if (cached !== undefined) return this.#typed(cached, false)
    const { key, created } = yield* session.inTransaction
      ? this.resolveAlone(id, session)
      : this.resolveShared(id, session)
    return this.#typed(key, created)
  }

  *resolveMany(externals: Iterable<unknown>, session: Session<Tx>): Task<Resolved<KeyValue>[]> {
    this.#assertWritable()
    if (typeof externals !== 'object' || !externals?.[Symbol.iterator]) {
      throw new KeywrightError(
        'INVALID_OPTION',
        'resolveMany takes an array of external ids. For one id, use resolve.',
      )
    }
    const ids = Array.from(externals, (external) => encodeExternalId(external))
    const resolved: Resolved<KeyValue>[] = new Array(ids.length)
    const unknown: number[] = []
    ids.forEach((id, at) => {
      const key = this.#memory.cache.get(this.#name, id)
      if (key === undefined) unknown.push(at)
      else resolved[at] = this.#typed(key, false)
    })
    for (const { distinct, places } of sortedBatches(ids, unknown, this.#host.dialect.batchSize)) {
      const results = yield* this.resolveBatch(distinct, session)
      let index = -1
      for (const at of places) {
        const first = ids[at] !== distinct[index]
        const { key, created } = results[first ? ++index : index] as Resolved<string>
        resolved[at] = this.#typed(key, created && first)
      }
    }
    return resolved
  }

  *find(external: unknown, session: Session<Tx>): Task<KeyValue | undefined> {
    const id = encodeExternalId(external)
    let key = this.#memory.cache.get(this.#name, id)
    if (key === undefined) {
      key = (yield* this.reading(session, () => this.#store.read(session, [id]))).get(id)
      if (key !== undefined) this.#remember(id, key, session)
    }
    return key === undefined ? undefined : this.#typed(key, false).key
  }

  *externalIds(key: unknown, session: Session<Tx>): Task<ExternalId[]> {
    const stored = encodeKey(this.#keys.parse(key))
    return (yield* this.reading(session, () => this.#store.idsOf(session, stored))).map(decodeExternalId)
  }

  *link(external: unknown, key: unknown, session: Session<Tx>): Task<Resolved<KeyValue>> {
    this.#assertWritable()
    const id = encodeExternalId(external)
    const wanted = encodeKey(this.#keys.parse(key))
    const created = yield* this.writing(session, () => this.#store.link(session, [id, wanted]))
    const stored = created
      ? wanted
      : (yield* this.reading(session, () => this.#store.readAfterInsert(session, [id]))).get(id)
    if (stored !== wanted) {
      throw new KeywrightError(
        'ALREADY_EXISTS',
        `This external id already has the key ${stored} in the key map "${this.#name}", and mappings never change. Use that key, or merge the rows yourself.`,
      )
    }
    this.#remember(id, stored, session)
    return this.#typed(stored, created)
  }

  /** Callers outside transactions share one query for an id, and the first of them is told `created`. */
  private *resolveShared(id: string, session: Session<Tx>): Task<Resolved<string>> {
    const { resolving } = this.#memory
    const slot = `${this.#name}\0${id}`
    const running = resolving.get(slot)
    if (running) return { key: (yield* wait(running)).key, created: false }
    const result = run(this.resolveAlone(id, session))
    if (!isThenable(result)) return result
    resolving.set(slot, result as Promise<Resolved<string>>)
    try {
      return yield* wait(result)
    } finally {
      resolving.delete(slot)
    }
  }

  private *resolveAlone(id: string, session: Session<Tx>): Task<Resolved<string>> {
    return (yield* this.resolveBatch([id], session))[0] as Resolved<string>
  }

  private *resolveBatch(ids: readonly string[], session: Session<Tx>): Task<Resolved<string>[]> {
    const offered: string[] = []
    const results = yield* this.writing(session, () =>
      getOrCreate(this.#store, this.#keys.draw, ids, offered, session),
    )
    for (let at = 0; at < ids.length; at++)
      this.#remember(ids[at] as string, (results[at] as Resolved<string>).key, session)
    return results
  }

  private reading<T>(session: Session<Tx>, work: () => Task<T>): Task<T> {
    return retryingConflicts(this.#host, session, () => this.#tables.use(session, this.#need, work))
  }

  private writing<T>(session: Session<Tx>, work: () => Task<T>): Task<T> {
    return retryingConflicts(this.#host, session, () => this.#tables.useToWrite(session, this.#need, work))
  }

  /** What a transaction reads may be its own mapping, which a rollback takes back. */
  #remember(id: string, key: string, session: Session<Tx>): void {
    if (!session.inTransaction && !this.#readOnly) this.#memory.cache.set(this.#name, id, key)
  }

  #typed(stored: string, created: boolean): Resolved<KeyValue> {
    const { valueType } = this.#keys
    if (valueType !== 'string' && !/^-?\d+$/.test(stored)) {
      throw new KeywrightError(
        'INVALID_OPTION',
        `The key map "${this.#name}" holds keys such as ${stored}, which are not integers. Open it with the strategy that filled it.`,
      )
    }
    return { key: convertKey(stored, valueType), created }
  }

  #assertWritable(): void {
    if (!this.#readOnly) return
    throw new KeywrightError(
      'INVALID_OPTION',
      `The key map "${this.#name}" records a re-key and is read-only. Look an old key up with find().`,
    )
  }
}
