import { checkOptions, integerOption } from '@keywright/core/internal'
import { HttpError } from './http.js'
import type { Rate } from './options.js'

const FIRST_SWEEP = 10_000

/** Limits each caller's requests to one instance. */
export class RateLimit {
  readonly #intervalMs: number
  readonly #burstMs: number
  /** When each caller will have its whole burst again. */
  readonly #restedAt = new Map<string, number>()
  #sweepAt = FIRST_SWEEP

  constructor(name: string, rate: Rate) {
    checkOptions('idFactory', rate, ['burst', 'perMinute'])
    this.#intervalMs = 60_000 / integerOption('idFactory', `${name}.perMinute`, rate.perMinute, 1, 1e9)
    this.#burstMs = this.#intervalMs * (integerOption('idFactory', `${name}.burst`, rate.burst, 1, 1e9) - 0.5)
  }

  /** Counts a request, or throws 429. */
  admit(callerId: string): void {
    const now = performance.now()
    const restedAt = Math.max(now, this.#restedAt.get(callerId) ?? now)
    const waitMs = restedAt - now - this.#burstMs
    if (waitMs > 0) {
      const seconds = String(Math.ceil(waitMs / 1000))
      throw new HttpError('TOO_MANY_REQUESTS', `Too many requests. Try again in ${seconds} s.`, {
        'retry-after': seconds,
      })
    }
    this.#restedAt.set(callerId, restedAt + this.#intervalMs)
    if (this.#restedAt.size < this.#sweepAt) return
    for (const [id, at] of this.#restedAt) if (at <= now) this.#restedAt.delete(id)
    this.#sweepAt = Math.max(FIRST_SWEEP, this.#restedAt.size * 2)
  }
}
