/** Whoever an event runs for. A paused actor's events wait, and a dead one's are dropped. */
export interface Actor {
  pausedUntil: number
  dead: boolean
}

interface Event {
  at: number
  readonly actor: Actor | undefined
  readonly action: () => void
  cancelled: boolean
}

/** Virtual time and seeded chance, in place of the real ones while `run` lasts. */
export class Scheduler {
  now = 0
  #actor: Actor | undefined
  #state: number
  /** Latest first. */
  readonly #events: Event[] = []

  constructor(seed: number) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1) | 1
  }

  /** Marsaglia's xorshift. */
  random = () => {
    this.#state ^= this.#state << 13
    this.#state ^= this.#state >>> 17
    this.#state ^= this.#state << 5
    return (this.#state >>> 0) / 2 ** 32
  }

  chance = (share: number) => this.random() < share
  between = (low: number, high: number) => low + Math.floor(this.random() * (high - low + 1))
  pick = <T>(values: readonly T[]) => values[this.between(0, values.length - 1)]!

  after(delayMs: number, actor: Actor | undefined, action: () => void): Event {
    return this.#insert({ at: this.now + delayMs, actor, action, cancelled: false })
  }

  sleep(delayMs: number, actor: Actor | undefined): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, actor, resolve))
  }

  /** Runs events until `done()`. Returns false if time passes `limitMs` first, or nothing is left to run. */
  async run(done: () => boolean, limitMs: number): Promise<boolean> {
    const real = { setTimeout, clearTimeout }
    const { random } = Math
    Object.assign(globalThis, {
      setTimeout: (action: () => void, delayMs: number) => this.after(delayMs, this.#actor, action),
      clearTimeout: (event?: Event) => event && Object.assign(event, { cancelled: true }),
    })
    Math.random = this.random
    performance.now = () => this.now
    try {
      while (!done()) {
        const event = this.#events.pop()
        if (!event || event.at > limitMs) return false
        if (event.cancelled || event.actor?.dead) continue
        if (event.actor && event.actor.pausedUntil > event.at) {
          event.at = event.actor.pausedUntil
          this.#insert(event)
          continue
        }
        this.now = event.at
        this.#actor = event.actor
        event.action()
        // Runs once every promise that the event settled has run on. No real timer can come between.
        await new Promise((resolve) => process.nextTick(resolve))
      }
      return true
    } finally {
      Object.assign(globalThis, real)
      Math.random = random
      Reflect.deleteProperty(performance, 'now')
    }
  }

  #insert(event: Event): Event {
    this.#events.splice(this.#events.findLastIndex((other) => other.at > event.at) + 1, 0, event)
    return event
  }
}
