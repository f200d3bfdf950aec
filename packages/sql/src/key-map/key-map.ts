import { Buffer } from 'node:buffer'
import { type KeyValue, KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import type { ExternalId, Resolved } from '../handle.js'
import type { Host } from '../host.js'
import { convertKey } from '../keys/convert.js'
import { retryingConflicts } from '../retry.js'
import type { TableAccess } from '../tables/access.js'
import { keyMapTable, MAP_NAME_BYTES } from '../tables/key-maps.js'
import { isThenable, run, type Task, wait } from '../task.js'
import { sortedBatches } from './batches.js'
import { decodeExternalId, encodeExternalId } from './external-id.js'
import { encodeKey, getOrCreate } from './get-or-create.js'
import type { MapKeys } from './map-keys.js'
import { MapOwner } from './owner.js'
import { isReserved } from './reserved-names.js'
import { MappingStore } from './store.js'

/** What all key maps of one handle share. Mappings are not among it, as a re-key can change them at any time. */
export class MapMemory {
  /** The keys that running `resolve` calls will deliver. */
  readonly resolving: Map<string, Promise<Resolved<string>>> = new Map()
  /** By map and column. */
  readonly owners: Map<string, MapOwner<unknown>> = new Map()
}

export class KeyMapTasks<Tx> {
  readonly #host: Host<Tx>
  readonly #tables: TableAccess<Tx>
  readonly #memory: MapMemory
  readonly #name: string
  readonly #keys: MapKeys<Tx>
  readonly #store: MappingStore<Tx>
  readonly #need: string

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
    this.#store = new MappingStore(host.dialect, tables.name(keyMapTable), name, this.#owner())
    this.#need = `The key map "${name}" is stored in the database`
  }

  *resolve(external: unknown, session: Session<Tx>): Task<Resolved<KeyValue>> {
    this.#assertWritable()
    const id = encodeExternalId(external)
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
    for (const { distinct, places } of sortedBatches(ids, this.#host.dialect.batchSize)) {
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
    const key = (yield* this.reading(session, () => this.#store.read(session, [id]))).get(id)
    return key === undefined ? undefined : this.#typed(key, false).key
  }

  *externalIds(key: unknown, session: Session<Tx>): Task<ExternalId[]> {
    const stored = encodeKey(yield* this.#keys.parse(key, session))
    return (yield* this.reading(session, () => this.#store.idsOf(session, stored))).map(decodeExternalId)
  }

  *link(external: unknown, key: unknown, session: Session<Tx>): Task<Resolved<KeyValue>> {
    this.#assertWritable()
    const id = encodeExternalId(external)
    // As a write: parsing may read, and on SQLite a transaction that has read cannot wait to write.
    const wanted = encodeKey(yield* this.writing(session, () => this.#keys.parse(key, session)))
    const created = yield* this.writing(session, () => this.#store.link(session, [id, wanted]))
    const stored = created
      ? wanted
      : (yield* this.reading(session, () => this.#store.readAfterInsert(session, [id]))).get(id)
    if (stored !== wanted) {
      throw new KeywrightError(
        'ALREADY_EXISTS',
        `This external id already has the key ${stored} in the key map "${this.#name}"; a link never moves an id. Use that key, or merge the rows yourself.`,
      )
    }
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

  private resolveBatch(ids: readonly string[], session: Session<Tx>): Task<Resolved<string>[]> {
    const offered: string[] = []
    return this.writing(session, () => getOrCreate(this.#store, this.#keys, ids, offered, session))
  }

  private reading<T>(session: Session<Tx>, work: () => Task<T>): Task<T> {
    return retryingConflicts(this.#host, session, () => this.#tables.use(session, this.#need, work))
  }

  private writing<T>(session: Session<Tx>, work: () => Task<T>): Task<T> {
    return retryingConflicts(this.#host, session, () => this.#tables.useToWrite(session, this.#need, work))
  }

  #owner(): MapOwner<Tx> | undefined {
    const { column } = this.#keys
    if (!column || isReserved(this.#name)) return undefined
    const owners = this.#memory.owners as Map<string, MapOwner<Tx>>
    const slot = JSON.stringify([this.#name, column.table, column.column])
    const owner =
      owners.get(slot) ?? new MapOwner(this.#host, this.#tables.name(keyMapTable), this.#name, column)
    owners.set(slot, owner)
    return owner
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
    if (!isReserved(this.#name)) return
    throw new KeywrightError(
      'INVALID_OPTION',
      `The key map "${this.#name}" is one of Keywright's own records, and is read-only. Look an old key up with find(), or choose another name.`,
    )
  }
}
