/** A queue that can be awaited. Once it has failed and is empty, taking from it rejects. */
export class Mailbox<T = any> {
  readonly #values: T[] = []
  readonly #takers: { resolve(value: T): void; reject(error: unknown): void }[] = []
  #failure: unknown

  put(value: T): void {
    const taker = this.#takers.shift()
    if (taker) taker.resolve(value)
    else this.#values.push(value)
  }

  async take(): Promise<T> {
    if (this.#values.length > 0) return this.#values.shift() as T
    if (this.#failure) throw this.#failure
    return new Promise((resolve, reject) => this.#takers.push({ resolve, reject }))
  }

  fail(error: unknown): void {
    this.#failure = error
    for (const taker of this.#takers.splice(0)) taker.reject(error)
  }
}
