import { type Queued, rowName } from './records.js'
import type { State } from './state.js'

/**
 * Finds a row's later writes without reading the whole queue for each row. It lasts for one `sync()`, and
 * reads the queue when it is first needed. It is not stored, so tabs of any release may add to the queue.
 */
export class QueueIndex {
  /** By a write's id, the next write of the same row. */
  readonly #next = new Map<string, { readonly number: number; readonly id: string }>()
  /** By a row's name, the id of its newest write. */
  readonly #newest = new Map<string, string>()
  #readUpTo: number | undefined

  /** The `count` writes that follow `first` in its row. Each must still be queued when the next is asked for. */
  async *after(state: State, first: Queued, count: number): AsyncGenerator<Queued> {
    let current = first
    for (let left = count; left > 0; left--) {
      const next = await this.#find(state, current)
      if (!next) return
      yield next
      current = next
    }
  }

  async #find(state: State, queued: Queued): Promise<Queued | undefined> {
    const known = await this.#follow(state, queued)
    if (known) return known
    await this.#readAdded(state)
    const added = await this.#follow(state, queued)
    if (added) return added
    await this.#readAll(state)
    return this.#follow(state, queued)
  }

  async #follow(state: State, { write }: Queued): Promise<Queued | undefined> {
    const next = this.#next.get(write.id)
    return next && state.stillQueued(next.number, next.id)
  }

  async #readAdded(state: State): Promise<void> {
    while (this.#readUpTo !== undefined && this.#readUpTo < state.meta.lastWrite) {
      const queued = await state.queued(++this.#readUpTo)
      if (queued) this.#add(queued)
    }
  }

  /** Needed once, and again only if the storage is replaced meanwhile. */
  async #readAll(state: State): Promise<void> {
    this.#next.clear()
    this.#newest.clear()
    for (const queued of await state.queue()) this.#add(queued)
    this.#readUpTo = state.meta.lastWrite
  }

  #add({ number, write: { id, entity, key } }: Queued): void {
    const row = rowName(entity, key)
    const previous = this.#newest.get(row)
    if (previous !== undefined) this.#next.set(previous, { number, id })
    this.#newest.set(row, id)
  }
}
