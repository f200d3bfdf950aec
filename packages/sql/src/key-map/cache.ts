/** Keys by map and external id. Joining the two into one name would cost more than the look-up. */
type Generation = Map<string, Map<string, string>>

/** Keeps the mappings used last, at most `limit` of them, by dropping the older of two generations. */
export class RecentCache {
  readonly #generationSize: number
  #young: Generation = new Map()
  #old: Generation = new Map()
  #youngSize = 0

  constructor(limit: number) {
    this.#generationSize = limit / 2
  }

  get(map: string, id: string): string | undefined {
    const young = this.#young.get(map)?.get(id)
    if (young !== undefined) return young
    const old = this.#old.get(map)?.get(id)
    if (old !== undefined) this.set(map, id, old)
    return old
  }

  set(map: string, id: string, key: string): void {
    const keys = this.#young.get(map)
    if (keys) keys.set(id, key)
    else this.#young.set(map, new Map([[id, key]]))
    if (++this.#youngSize < this.#generationSize) return
    this.#old = this.#young
    this.#young = new Map()
    this.#youngSize = 0
  }
}
