import { KeywrightError } from '@keywright/core'
import { isObject } from '../protocol/messages.js'
import type { OfflineStore } from '../stores/store.js'
import { type ClientModel, modelOf } from './model.js'
import { type Opener, State } from './state.js'
import type { Entities, StoreOptions } from './types.js'

/** A store, with the entities that it holds and those who listen to it. */
export class Local {
  readonly models: ReadonlyMap<string, ClientModel>
  readonly caller: string | undefined
  readonly #store: OfflineStore
  readonly #opener: Opener
  readonly #subscriptions = new Map<() => void, (() => void) | undefined>()
  #closed = false

  constructor({ store, entities }: StoreOptions<Entities>, opener: Opener) {
    if (typeof store?.transact !== 'function' || !isObject(entities)) {
      throw new KeywrightError(
        'INVALID_OPTION',
        'Give "store", such as indexedDbStore(name), and "entities", such as { notes: { key: { id: uuidv7() } } }.',
      )
    }
    this.models = new Map(Object.entries(entities).map(([name, entity]) => [name, modelOf(name, entity)]))
    this.#store = store
    this.#opener = opener
    this.caller = opener.caller
  }

  model(name: string): ClientModel {
    const model = this.models.get(name)
    if (model) return model
    const names = [...this.models.keys()].join(', ')
    throw new KeywrightError('INVALID_OPTION', `"${String(name)}" is not among the entities: ${names}.`)
  }

  read<T>(work: (state: State) => Promise<T>): Promise<T> {
    return this.#run('read', work)
  }

  async write<T>(work: (state: State) => Promise<T>): Promise<T> {
    const { result, changed } = await this.#run('write', async (state) => {
      const result = await work(state)
      return { result, changed: state.changed }
    })
    // A listener that syncs or pulls would otherwise set itself off for ever.
    if (!changed) return result
    // Apart from this call, so that a listener's error cannot make a stored write look failed.
    for (const listener of this.#subscriptions.keys()) queueMicrotask(listener)
    return result
  }

  subscribe(listener: () => void): () => void {
    const own = (): void => listener()
    this.#subscriptions.set(own, this.#store.watch?.(own))
    return () => {
      this.#subscriptions.get(own)?.()
      this.#subscriptions.delete(own)
    }
  }

  async close(): Promise<void> {
    this.#closed = true
    for (const unwatch of this.#subscriptions.values()) unwatch?.()
    this.#subscriptions.clear()
    await this.#store.close?.()
  }

  async #run<T>(mode: 'read' | 'write', work: (state: State) => Promise<T>): Promise<T> {
    if (this.#closed) throw new KeywrightError('NOT_CONNECTED', 'This store is closed. Open it again.')
    return State.run(this.#store, this.#opener, mode, work)
  }
}
