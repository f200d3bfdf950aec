/** Keeps the entries used last, at most `limit` of them, by dropping the older of two generations. */
export class RecentCache {
  readonly #generationSize: number
  #young = new Map<string, string>()
  #old = new Map<string, string>()

  constructor(limit: number) {
    this.#generationSize = limit / 2
  }

  get(name: string): string | undefined {
    const young = this.#young.get(name)
    if (young !== undefined) return young
    const old = this.#old.get(name)
    if (old !== undefined) this.set(name, old)
    return old
  }

  set(name: string, value: string): void {
    this.#young.set(name, value)
    if (this.#young.size < this.#generationSize) return
    this.#old = this.#young
    this.#young = new Map()
  }
}
