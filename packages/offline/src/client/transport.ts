import { type ErrorCode, KeywrightError } from '@keywright/core'
import { integerOption } from '@keywright/core/internal'
import {
  CLIENT_HEADER,
  IDEMPOTENCY_HEADER,
  isObject,
  type LeaseRoute,
  WIRE_FORMAT,
} from '../protocol/messages.js'
import type { ClientOptions, Entities } from './types.js'

/** How long to leave the factory alone after a request in the background has failed. */
export const BACKGROUND_PAUSE_MS = 5000

/** A `patient` request may take longer, and waits out a rate limit. A write may be waiting for a `brief` one. */
export type Timing = 'brief' | 'patient'

export function timingOf(route: Post['route']): Timing {
  return route === 'sync' ? 'patient' : 'brief'
}

interface Post {
  readonly route: LeaseRoute | 'sync'
  readonly clientId: string
  readonly body: object
  readonly idempotencyKey?: string | undefined
  readonly timing: Timing
}

interface Reply {
  readonly status: number
  readonly answer: Record<string, unknown> | undefined
  readonly waitS: number
}

const TIMEOUT_MS: Readonly<Record<Timing, number>> = { brief: 10_000, patient: 60_000 }
/** The most that `setTimeout` takes. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1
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

function noAnswer(route: string, limitMs: number): KeywrightError {
  return new KeywrightError(
    'NOT_CONNECTED',
    `The id factory did not answer /${route} within ${limitMs / 1000} s. Nothing is lost; try again.`,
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
    if (options.timeoutMs !== undefined) {
      integerOption('offlineClient', 'timeoutMs', options.timeoutMs, 1, LONGEST_TIMEOUT_MS)
    }
    this.#options = options
  }

  async post(request: Post): Promise<Record<string, unknown>> {
    const { route, timing } = request
    const limitMs = this.#options.timeoutMs ?? TIMEOUT_MS[timing]
    for (let waits = 0; ; waits++) {
      const reply = await this.#within(limitMs, (signal) => this.#send(request, signal))
      if (!reply) throw noAnswer(route, limitMs)
      const { status, answer, waitS } = reply
      if (status === 200 && answer) return answer
      if (status === 429 && timing === 'patient' && waits < WAITS && waitS <= LONGEST_WAIT_S) {
        await this.#within(waitS * 1000, () => new Promise(() => {}))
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

  async #send({ route, clientId, body, idempotencyKey }: Post, signal: AbortSignal): Promise<Reply> {
    const { url, headers: given, fetch: send = fetch } = this.#options
    const headers = new Headers(typeof given === 'function' ? await given() : given)
    signal.throwIfAborted()
    headers.set('content-type', 'application/json')
    headers.set(CLIENT_HEADER, clientId)
    if (idempotencyKey) headers.set(IDEMPOTENCY_HEADER, idempotencyKey)
    const text = JSON.stringify({ format: WIRE_FORMAT, ...body })
    const address = String(url)
      .trim()
      .replace(/\/*(?=\?|$)/, `/${route}`)
    try {
      const response = await send(address, { method: 'POST', headers, body: text, signal })
      const answer: unknown = await response.json().catch(() => undefined)
      const waitS = Number(response.headers.get('retry-after')) || 1
      return { status: response.status, answer: isObject(answer) ? answer : undefined, waitS }
    } catch (cause) {
      const message = 'The id factory cannot be reached. Nothing is lost; try again when online.'
      throw new KeywrightError('NOT_CONNECTED', message, { cause })
    }
  }

  /** `undefined` once the time is up, also if `work` takes no notice of its signal. */
  async #within<T>(limitMs: number, work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    this.#assertOpen()
    const controller = new AbortController()
    const aborted = new Promise<undefined>((resolve) => {
      controller.signal.addEventListener('abort', () => resolve(undefined))
    })
    const timer = setTimeout(() => controller.abort(), limitMs)
    this.#running.add(controller)
    try {
      const result = await Promise.race([aborted, work(controller.signal)])
      if (result === undefined) this.#assertOpen()
      return result
    } finally {
      clearTimeout(timer)
      this.#running.delete(controller)
    }
  }

  #assertOpen(): void {
    if (this.#closed) throw new KeywrightError('NOT_CONNECTED', 'This client is closed. Make a new one.')
  }
}
