/** How long a queue may stand still, and the error for those who wait in it then. */
export interface Patience {
  readonly ms: number
  error(): Error
}

interface LockWaiter {
  enter(): void
  refuse(error: Error): void
}

/** A lock that serves its callers in the order in which they came. */
export class Lock {
  readonly #patience: Patience | undefined
  readonly #waiting: LockWaiter[] = []
  #taken = false
  #timer: NodeJS.Timeout | undefined

  constructor(patience?: Patience) {
    this.#patience = patience
  }

  /** Resolves to the function that ends the turn. Calling that again does nothing. */
  async take(): Promise<() => void> {
    if (this.#taken) {
      await new Promise<void>((enter, refuse) => {
        this.#waiting.push({ enter, refuse })
        this.#watch()
      })
    }
    this.#taken = true
    let ended = false
    return () => {
      if (!ended) this.#passOn()
      ended = true
    }
  }

  async during<T>(work: () => T | PromiseLike<T>): Promise<T> {
    const end = await this.take()
    try {
      return await work()
    } finally {
      end()
    }
  }

  #passOn(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    const next = this.#waiting.shift()
    this.#taken = next !== undefined
    next?.enter()
    this.#watch()
  }

  #watch(): void {
    const patience = this.#patience
    if (!patience || this.#waiting.length === 0) return
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      for (const { refuse } of this.#waiting.splice(0)) refuse(patience.error())
    }, patience.ms)
  }
}
