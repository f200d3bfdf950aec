import { causesOf, Engine, runAsync } from '@keywright/sql/internal'
import type { Driver } from '../driver/driver.js'
import { Refusal } from '../driver/refusal.js'
import type { Client } from './client-types.js'
import { PrismaHost } from './host.js'
import type { Models } from './models.js'

type Method = (...args: unknown[]) => unknown

/** An engine on one client. `keys.bind` cannot wait, so the engine starts on first use. */
export class Binding {
  readonly host: PrismaHost
  readonly engine: Engine<Client>
  readonly #driver: Driver
  #started: Promise<void> | undefined

  constructor(driver: Driver, models: Models, client: Client) {
    this.host = new PrismaHost(driver, models, client)
    this.engine = new Engine(this.host)
    this.#driver = driver
  }

  /**
   * Starts the engine, or tries again if that failed. Not from inside a transaction, which may hold
   * the only connection: keys are leased on demand there.
   */
  ready(inTransaction: boolean): Promise<void> | undefined {
    if (inTransaction) return undefined
    this.#started ??= this.#start().catch((error) => {
      this.#started = undefined
      throw error
    })
    return this.#started
  }

  handle(): object {
    const handle = this.engine.handle() as unknown as Record<string, Method>
    const { close, keyMap, revisions } = handle as Record<'close' | 'keyMap' | 'revisions', Method>
    return Object.assign(this.#whenReady(handle), {
      close,
      keyMap: (...args: unknown[]) => this.#whenReady(keyMap(...args) as Record<string, Method>),
      revisions: (...args: unknown[]) => this.#whenReady(revisions(...args) as Record<string, Method>),
    })
  }

  async #start(): Promise<void> {
    // The adapter's schema and pool are known only once it has connected.
    if (!this.#driver.latest) await this.host.client.$connect?.()
    await runAsync(this.engine.keys.start({ renewWhileIdle: false }))
  }

  #whenReady(methods: Record<string, Method>): Record<string, Method> {
    for (const [name, method] of Object.entries(methods)) {
      methods[name] = async (...args): Promise<unknown> => {
        try {
          await this.ready((args.at(-1) as { tx?: unknown } | undefined)?.tx !== undefined)
          return await method(...args)
        } catch (error) {
          throw unwrapRefusal(error)
        }
      }
    }
    return methods
  }
}

export function unwrapRefusal(error: unknown): unknown {
  return causesOf(error).find((link) => link instanceof Refusal)?.cause ?? error
}
