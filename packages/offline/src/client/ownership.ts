// A store belongs to the caller who first used it. Before a client sends anything else, it claims its store:
// the factory notes who is signed in under the store's `clientId`, and from then on refuses every request of
// that store from anyone else. server/owners.ts is the other half.
import { KeywrightError } from '@keywright/core'
import type { Claim, LeaseRoute } from '../protocol/messages.js'
import { nextBatch } from './batch.js'
import type { Local } from './local.js'
import type { State } from './state.js'
import { stockName } from './stock.js'
import { BACKGROUND_PAUSE_MS, strangeAnswer, type Timing, type Transport, timingOf } from './transport.js'

/** How long to believe that the factory is of a release that takes no claims. */
const OLDER_FACTORY_MS = 60_000

/** Sends a store's requests, none of them before the store is claimed. */
export class Ownership {
  readonly #local: Local
  readonly #transport: Transport
  #claimed: { readonly clientId: string; readonly untilMs: number } | undefined
  #claiming: Promise<unknown> = Promise.resolve()
  #inBackground: Promise<void> | undefined
  #pausedUntilMs = 0

  constructor(local: Local, transport: Transport) {
    this.#local = local
    this.#transport = transport
  }

  async post(
    route: LeaseRoute | 'sync',
    clientId: string,
    body: object,
    idempotencyKey?: string,
  ): Promise<Record<string, unknown>> {
    const timing = timingOf(route)
    await this.#ensure(clientId, timing, () => this.#local.read((state) => claimOf(this.#local, state)))
    return this.#transport.post({ route, clientId, body, idempotencyKey, timing })
  }

  /** Claims the store early, while its first user is still signed in. The next request reports a failure. */
  claimInBackground(justConnected = false): void {
    const isDue = !this.#claimed && performance.now() >= this.#pausedUntilMs
    if (!justConnected && (this.#inBackground || !isDue)) return
    // One transaction, begun at once, so that the claim is on its way before the first write is done.
    const running = this.#local
      .write(async (state) => ({ clientId: state.meta.clientId, claim: await claimOf(this.#local, state) }))
      .then(({ clientId, claim }) => this.#ensure(clientId, 'brief', async () => claim))
      .catch(() => {
        this.#pausedUntilMs = performance.now() + BACKGROUND_PAUSE_MS
      })
      .finally(() => {
        if (this.#inBackground === running) this.#inBackground = undefined
      })
    this.#inBackground = running
  }

  async settled(): Promise<void> {
    await this.#inBackground
  }

  async #ensure(clientId: string, timing: Timing, readClaim: () => Promise<Claim>): Promise<void> {
    // An attempt that is under way may be about to fail for a reason that has passed, so its error is not ours.
    await this.#claiming
    if (this.#claimed?.clientId === clientId && performance.now() < this.#claimed.untilMs) return
    const claiming = readClaim().then((claim) => this.#claim(clientId, claim, timing))
    this.#claiming = claiming.catch(() => {})
    await claiming
  }

  async #claim(clientId: string, claim: Claim, timing: Timing): Promise<void> {
    const proof = await this.#proofFor(clientId, claim, timing)
    if (proof === undefined) {
      if (claim.caller !== undefined) {
        const message = 'The id factory is too old to check "caller". Upgrade Keywright on the server.'
        throw new KeywrightError('FORMAT_TOO_NEW', message)
      }
      this.#claimed = { clientId, untilMs: performance.now() + OLDER_FACTORY_MS }
      return
    }
    await this.#local.write(async ({ meta }) => {
      if (meta.clientId === clientId) meta.owner = { caller: claim.caller, proof }
    })
    this.#claimed = { clientId, untilMs: Number.POSITIVE_INFINITY }
  }

  /** `undefined` from a factory that takes no claims, and so refuses the member as unknown. */
  async #proofFor(clientId: string, claim: Claim, timing: Timing): Promise<string | undefined> {
    try {
      const body = { writes: [], claim }
      const { results, proof } = await this.#transport.post({ route: 'sync', clientId, body, timing })
      if (!Array.isArray(results) || results.length > 0) throw strangeAnswer('sync')
      return typeof proof === 'string' ? proof : undefined
    } catch (error) {
      if (error instanceof KeywrightError && error.code === 'INVALID_OPTION') return undefined
      throw error
    }
  }
}

/** All that the store knows of its owner. */
async function claimOf(local: Local, state: State): Promise<Claim> {
  const { owner } = state.meta
  const caller = owner?.caller ?? local.caller
  if (owner?.proof) return { caller, proof: owner.proof }
  const keys = await leasedKeys(local, state)
  const predatesClaims = owner === undefined
  if (!predatesClaims || caller !== undefined) return { caller, keys }
  const writes = (await nextBatch(state)).map(({ write }) => write)
  return { keys, writes }
}

/** The oldest key of each stock. An application id comes first, as it dates from the store's first use. */
async function leasedKeys(local: Local, state: State): Promise<NonNullable<Claim['keys']>> {
  const keys: { entity: string; value: string }[] = []
  for (const { name: entity, shape } of local.models.values()) {
    const oldest = shape.leased && (await state.stock(stockName(shape))).ranges[0]
    if (!oldest) continue
    if (oldest.appId === undefined) keys.push({ entity, value: oldest.start })
    else keys.unshift({ entity, value: String(oldest.appId) })
  }
  return keys
}
