import { KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import { isThenable, run, runSync, type Task, wait } from '../task.js'
import { TIMEOUT_MS } from './dedicated.js'
import { publish } from './events.js'
import type { LeaseLine } from './line.js'
import { Provisional, takeInto } from './provisional.js'
import { settingError } from './settings.js'
import type { Stock } from './stock.js'
import { whenAlive, within } from './timers.js'

/** How a refill ended: `undefined` is success. */
type RefillOutcome = { readonly error: unknown } | undefined

/** How long a caller whose key would bear an old time waits for a better one. */
const STALE_PATIENCE_MS = 1000
const SOON_MS = 10
const FIRST_REST_MS = 100
const LONGEST_REST_MS = 10_000

/** Keeps one stock filled: ahead of need in the background, with one refill in flight. */
export class KeySupply<Tx, Key, S extends Stock<Key> = Stock<Key>> {
  /** Whether leases that fall due are renewed even though no key is taken. */
  renewWhileIdle = false
  /** A new one replaces it to drop all leases; a refill in flight then fills the old one, which nobody reads. */
  stock: S
  readonly #line: LeaseLine<Tx>
  readonly #name: string
  readonly #need: string
  readonly #make: () => S
  readonly #provisional: Provisional<Tx, Key>
  #flight: Promise<RefillOutcome> | undefined
  #failure: RefillOutcome
  #restMs = 0
  /** Set while the timer, and not the next key, will start the next attempt. */
  #resting = false
  #soon = false
  #timer: NodeJS.Timeout | undefined
  #demand = 0

  constructor(line: LeaseLine<Tx>, name: string, make: () => S) {
    this.#line = line
    this.#name = name
    this.#need = `"${name}" leases its keys`
    this.#make = make
    this.#provisional = new Provisional(line, this.#need, make)
    this.stock = make()
  }

  /** A key without a promise. Only a synchronous driver can refill on the way. */
  next(): Key {
    const { stock } = this
    const key = stock.take()
    return stock.low ? this.#nextWhenLow(key) : (key as Key)
  }

  /** A key that is as good as any that a wait could bring, if there is one. */
  ready(): Key | undefined {
    const key = this.stock.take()
    if (!this.stock.low) return key
    if (key === undefined || this.stock.stale) return undefined
    this.renew()
    return key
  }

  /** Any number of keys. Waits only if the stock is short, and a draw that fails at once uses none up. */
  *draw(count: number, session: Session<Tx>): Task<Key[]> {
    const keys: Key[] = []
    const first = this.stock.left >= count && count > 0 ? this.ready() : undefined
    if (first !== undefined) keys.push(first)
    const served = count === 0 || (first !== undefined && takeInto(keys, count, this.stock))
    if (!served && this.#line.blocks(session)) {
      // Keys in hand go first, unless they bear an old time.
      if (!this.stock.stale) takeInto(keys, count, this.stock)
      const rest = keys.length < count ? yield* this.#provisional.draw(count - keys.length, session) : []
      for (const key of rest) keys.push(key)
    } else if (!served) {
      yield* this.#await(keys, count, session)
    }
    if (this.stock.low) this.renew()
    return keys
  }

  /** Takes the first stock. Where an open transaction is in the way, that happens after it. */
  *start(renewWhileIdle: boolean): Task<void> {
    this.renewWhileIdle = renewWhileIdle
    if (this.#line.busy) return this.renewLater()
    for (let failures = 0; this.stock.left === 0; ) {
      const outcome = yield* this.#join(undefined, 2 * TIMEOUT_MS)
      if (outcome) this.#throwUnlessRetryable(outcome, ++failures)
    }
  }

  /** Starts a refill that nobody waits for. */
  renew(): void {
    if (this.#flight || this.#resting) return
    if (this.#line.busy) this.renewLater()
    else this.#line.detached(() => this.#launch(undefined))
  }

  /** `renew`, but not before the code that is running has finished. */
  renewLater(): void {
    // A synchronous loop never lets a timer fire, so there the next key must try too.
    this.#resting ||= !this.#line.host.synchronous
    if (this.#soon) return
    this.#soon = true
    clearTimeout(this.#timer)
    this.#timer = this.#line.detached(() => KeySupply.#wakeAfter(new WeakRef(this), SOON_MS, true))
  }

  empty(): KeywrightError {
    const error = this.#failure?.error
    const lasting = isLasting(error) ? error : settingError(this.#name, error)
    if (lasting) return lasting
    return new KeywrightError(
      'KEYS_EXHAUSTED',
      `"${this.#name}" has no leased keys in hand, and this call cannot wait for more. Fill the rows with "await kw.withKeys(entity, rows)".${this.#failure ? ' The last refill failed: see the cause.' : ''}`,
      { cause: this.#failure?.error },
    )
  }

  /** Replaces leases that the database may have forgotten. */
  replaceStock(): void {
    const isInUse = this.stock.left > 0
    this.stock.drop()
    if (isInUse) this.renew()
  }

  /** Drops every lease without giving any back, as a copy of this process may hold them too. */
  reset(): void {
    this.stock = this.#make()
    this.#provisional.forget()
    this.#flight = undefined
    this.#failure = undefined
    this.#sleep(undefined)
  }

  *close(): Task<void> {
    const { stock } = this
    const flight = this.#flight
    this.renewWhileIdle = false
    this.reset()
    const release = stock.release?.bind(stock)
    try {
      if (flight) yield* wait(within(TIMEOUT_MS, flight))
      // What is not given back ends by itself.
      if (!release || stock.dueInMs === undefined || this.#line.busy) return
      const released = this.#line.detached(() => run(this.#line.committed(this.#need, release)))
      if (isThenable(released)) yield* wait(within(TIMEOUT_MS, released))
    } catch (error) {
      publish({ type: 'failure', name: this.#name, error })
    }
  }

  /** Apart from `next`, so that V8 inlines that. */
  #nextWhenLow(key: Key | undefined): Key {
    const { host } = this.#line
    if (host.synchronous && (key === undefined || this.stock.stale)) {
      return runSync(this.draw(1, host.session(undefined)))[0] as Key
    }
    this.renew()
    if (key === undefined) throw this.empty()
    return key
  }

  *#await(keys: Key[], count: number, session: Session<Tx>): Task<void> {
    if (this.stock.left >= count - keys.length) {
      // The stock is stale, but will do if no better comes soon.
      if (!this.#failure) yield* this.#join(session, STALE_PATIENCE_MS)
      if (takeInto(keys, count, this.stock)) return
    }
    for (let failures = 0; ; ) {
      const missing = count - keys.length
      this.#demand += missing
      const outcome = yield* this.#join(session, 2 * TIMEOUT_MS)
      this.#demand -= missing
      if ((!outcome || this.stock.left >= missing) && takeInto(keys, count, this.stock)) return
      if (outcome) this.#throwUnlessRetryable(outcome, ++failures)
    }
  }

  /** A first failure may be that of a connection that went stale, or a timer that fired during a pause. */
  #throwUnlessRetryable({ error }: NonNullable<RefillOutcome>, failures: number): void {
    if (isLasting(error)) throw error
    if (failures < 2) return
    const wrongSetting = settingError(this.#name, error)
    if (wrongSetting) throw wrongSetting
    throw new KeywrightError(
      'KEYS_EXHAUSTED',
      `"${this.#name}" has too few leased keys in hand, and the database gave no more: see the cause. Try again when it is back.`,
      { cause: error },
    )
  }

  /** Waits for the refill in flight, or for a new one. Never throws. */
  *#join(session: Session<Tx> | undefined, patienceMs: number): Task<RefillOutcome> {
    const outcome = this.#flight ?? this.#launch(session)
    if (!isThenable(outcome)) return outcome
    return yield* wait(within(patienceMs, outcome).catch((error: unknown) => ({ error })))
  }

  #launch(session: Session<Tx> | undefined): RefillOutcome | Promise<RefillOutcome> {
    const outcome = run(this.#refill(this.stock, session))
    if (isThenable(outcome)) this.#flight = outcome
    return outcome
  }

  *#refill(stock: S, session: Session<Tx> | undefined): Task<RefillOutcome> {
    let outcome: RefillOutcome
    try {
      yield* this.#line.committed(this.#need, (ledger) => stock.lease(ledger, () => this.#demand), session)
    } catch (error) {
      outcome = { error }
      publish({ type: 'failure', name: this.#name, error })
    }
    if (stock !== this.stock) return outcome
    this.#flight = undefined
    this.#failure = outcome
    this.#restMs = outcome ? Math.min(LONGEST_REST_MS, Math.max(FIRST_REST_MS, this.#restMs * 2)) : 0
    this.#sleep(outcome ? this.#restMs : this.renewWhileIdle ? stock.dueInMs : undefined)
    return outcome
  }

  #sleep(delayMs: number | undefined): void {
    clearTimeout(this.#timer)
    this.#soon = false
    this.#resting = this.#failure !== undefined
    this.#timer =
      delayMs === undefined
        ? undefined
        : this.#line.detached(() => KeySupply.#wakeAfter(new WeakRef(this), delayMs, this.renewWhileIdle))
  }

  /** Holds the supply weakly, so that a handle that nobody closed can still be collected. */
  static #wakeAfter<Tx, Key>(
    weak: WeakRef<KeySupply<Tx, Key>>,
    delayMs: number,
    renew: boolean,
  ): NodeJS.Timeout {
    return whenAlive(delayMs, () => {
      const supply = weak.deref()
      if (!supply) return
      supply.#soon = false
      supply.#resting = false
      if (renew) supply.renew()
    })
  }
}

/** Whether another attempt would fail in the same way. */
function isLasting(error: unknown): error is KeywrightError {
  return error instanceof KeywrightError && error.code !== 'RETRY_TRANSACTION'
}
