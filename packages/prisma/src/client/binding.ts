import { causesOf, Engine, runAsync } from '@keywright/sql/internal'
import type { WatchedAdapter } from '../driver/driver.js'
import { Refusal } from '../driver/refusal.js'
import type { PrismaSession } from './client-types.js'
import { PrismaHost } from './host.js'
import type { Models } from './models.js'

type HandleMethod = (...args: unknown[]) => unknown
type Methods = Record<string, HandleMethod>

/** An engine on one client. `keys.bind` cannot wait, so the engine starts on first use. */
export class BoundEngine {
  readonly host: PrismaHost
  readonly engine: Engine<PrismaSession>
  readonly #driver: WatchedAdapter
  readonly #sibling: BoundEngine | undefined
  #starting: Promise<void> | undefined
  #started = false

  /** With a `sibling`, it shares that one's leases and caches. */
  constructor(driver: WatchedAdapter, models: Models, client: PrismaSession, sibling?: BoundEngine) {
    this.host = new PrismaHost(driver, models, client)
    this.engine = new Engine(this.host, sibling?.engine)
    this.#sibling = sibling
    this.#driver = driver
  }

  /**
   * Starts the engine, or tries again if that failed. Not from inside a transaction, which may hold
   * the only connection: keys are leased on demand there.
   */
  ready(inTransaction: boolean): Promise<void> | undefined {
    if (this.#started || inTransaction || this.#driver.inStrayTransaction) return undefined
    if (this.#sibling) return this.#sibling.ready(false)
    this.#starting ??= this.#start().catch((error) => {
      this.#starting = undefined
      throw error
    })
    return this.#starting
  }

  handle(): object {
    const handle = this.engine.handle() as unknown as Methods
    const direct = { ...handle } as Record<'close' | 'keyMap' | 'revisions', HandleMethod>
    const later =
      (make: HandleMethod): HandleMethod =>
      (...args) =>
        this.#whenReady(() => make(...args) as Methods)
    return Object.assign(
      handle,
      this.#whenReady(() => direct),
      {
        close: direct.close,
        keyMap: later(direct.keyMap),
        revisions: later(direct.revisions),
      },
    )
  }

  async #start(): Promise<void> {
    // The adapter's schema and pool are known only once it has connected.
    if (!this.#driver.latest) await this.host.client.$connect?.()
    await runAsync(this.engine.keys.start({ renewWhileIdle: false }))
    this.#started = true
  }

  /** Methods that wait for the start. If they were made before the schema was known, they are made again. */
  #whenReady(make: () => Methods): Methods {
    const first = make()
    let current = this.#driver.latest ? first : undefined
    const waiting =
      (name: string): HandleMethod =>
      async (...args) => {
        try {
          await this.ready((args.at(-1) as { tx?: unknown } | undefined)?.tx !== undefined)
          current ??= make()
          return await current[name]?.(...args)
        } catch (error) {
          throw unwrapRefusal(error)
        }
      }
    return Object.fromEntries(Object.keys(first).map((name) => [name, waiting(name)]))
  }
}

export function unwrapRefusal(error: unknown): unknown {
  return causesOf(error).find((link) => link instanceof Refusal)?.cause ?? error
}
