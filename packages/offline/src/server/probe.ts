import type { FactoryBackend } from '@keywright/core/internal'
import type { AnyHandle } from './handle.js'
import { HttpError } from './http.js'

const FRESH_MS = 1000

/** Looks whether the database answers and is set up. Callers share one look a second, as `/health` is open to all. */
export class HealthProbe {
  /** Whether any look has succeeded. */
  reached = false
  readonly #kw: AnyHandle
  readonly #backend: FactoryBackend
  readonly #onError: (error: unknown) => void
  #last: Promise<void> | undefined
  #endedAtMs = 0

  constructor(kw: AnyHandle, backend: FactoryBackend, onError: (error: unknown) => void) {
    this.#kw = kw
    this.#backend = backend
    this.#onError = onError
  }

  /** Throws 503. */
  check(): Promise<void> {
    if (!this.#last || performance.now() - this.#endedAtMs > FRESH_MS) this.#last = this.#look()
    return this.#last
  }

  async #look(): Promise<void> {
    this.#endedAtMs = Number.POSITIVE_INFINITY
    try {
      // A call through the handle also starts Prisma's, which the backend alone would not.
      await this.#kw.application(0)
      await this.#backend.recall('')
      this.reached = true
    } catch (error) {
      this.#onError(error)
      throw new HttpError('UNAVAILABLE', 'The database cannot be reached, or is not set up. Try again later.')
    } finally {
      this.#endedAtMs = performance.now()
    }
  }
}
