import { type ErrorCode, KeywrightError } from '@keywright/core'
import {
  CLIENT_HEADER,
  IDEMPOTENCY_HEADER,
  isObject,
  type LeaseRoute,
  WIRE_FORMAT,
} from '../protocol/messages.js'
import type { ClientOptions, Entities } from './types.js'

const LEASE_TIMEOUT_MS = 10_000
const SYNC_TIMEOUT_MS = 60_000
const LONGEST_WAIT_S = 30
const WAITS = 5

const CODES: Readonly<Record<number, ErrorCode>> = {
  400: 'INVALID_OPTION',
  401: 'NOT_AUTHORIZED',
  403: 'NOT_AUTHORIZED',
  409: 'KEYS_EXHAUSTED',
}

/** Something answered, but not as the factory does: a proxy, or a network's sign-in page. */
export function strangeAnswer(route: string): KeywrightError {
  return new KeywrightError(
    'NOT_CONNECTED',
    `The answer from /${route} is not an id factory's. Check "url", and that the network needs no sign-in.`,
  )
}

/** Requests to the id factory. */
export class Transport {
  readonly #options: ClientOptions<Entities>
  readonly #running = new Set<AbortController>()
  #closed = false

  constructor(options: ClientOptions<Entities>) {
    if (!(options.url instanceof URL) && (typeof options.url !== 'string' || options.url.trim() === '')) {
      throw new KeywrightError(
        'INVALID_OPTION',
        'offlineClient() needs "url": where the id factory is mounted.',
      )
    }
    this.#options = options
  }

  /** Sync waits out a rate limit. A lease does not, as a write may be waiting for it. */
  async post(
    route: LeaseRoute | 'sync',
    clientId: string,
    body: object,
    idempotencyKey?: string,
  ): Promise<Record<string, unknown>> {
    const own = { [CLIENT_HEADER]: clientId, ...(idempotencyKey && { [IDEMPOTENCY_HEADER]: idempotencyKey }) }
    const text = JSON.stringify({ format: WIRE_FORMAT, ...body })
    for (let waits = 0; ; waits++) {
      const { status, answer, waitS } = await this.#send(route, own, text)
      if (status === 200 && answer) return answer
      if (status === 429 && route === 'sync' && waits < WAITS && waitS <= LONGEST_WAIT_S) {
        await this.#within(
          waitS * 1000,
          (signal) => new Promise((done) => signal.addEventListener('abort', done)),
        )
        continue
      }
      if (status === 200) throw strangeAnswer(route)
      const error = isObject(answer?.error) ? answer.error : undefined
      throw new KeywrightError(
        error?.code === 'FORMAT_TOO_NEW' ? error.code : (CODES[status] ?? 'NOT_CONNECTED'),
        `The id factory answered /${route} with ${status}${error ? `: ${error.message}` : '.'}`,
      )
    }
  }

  close(): void {
    this.#closed = true
    for (const controller of this.#running) controller.abort()
  }

  async #send(
    route: string,
    own: Record<string, string>,
    body: string,
  ): Promise<{ status: number; answer: Record<string, unknown> | undefined; waitS: number }> {
    const { url, headers: given, fetch: send = fetch } = this.#options
    const headers = new Headers(typeof given === 'function' ? await given() : given)
    for (const [name, value] of Object.entries({ ...own, 'content-type': 'application/json' })) {
      headers.set(name, value)
    }
    const address = String(url)
      .trim()
      .replace(/\/*(?=\?|$)/, `/${route}`)
    try {
      return await this.#within(route === 'sync' ? SYNC_TIMEOUT_MS : LEASE_TIMEOUT_MS, async (signal) => {
        const response = await send(address, { method: 'POST', headers, body, signal })
        const answer: unknown = await response.json().catch(() => undefined)
        const waitS = Number(response.headers.get('retry-after')) || 1
        return { status: response.status, answer: isObject(answer) ? answer : undefined, waitS }
      })
    } catch (cause) {
      const message = 'The id factory cannot be reached. Nothing is lost; try again when online.'
      throw new KeywrightError('NOT_CONNECTED', message, { cause })
    }
  }

  async #within<T>(limitMs: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#closed) throw new KeywrightError('NOT_CONNECTED', 'This client is closed. Make a new one.')
    const controller = new AbortController()
    const timer = setTimeout(() => controller.abort(), limitMs)
    this.#running.add(controller)
    try {
      return await work(controller.signal)
    } finally {
      clearTimeout(timer)
      this.#running.delete(controller)
    }
  }
}
