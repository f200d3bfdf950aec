import { setTimeout as sleep } from 'node:timers/promises'
import type { Database } from '../../../harness/databases/database.ts'
import { type AppShape, type Flavour, OLD } from './families.ts'
import { Ledger } from './ledger.ts'
import { Writer } from './writer.ts'

/** Writers that insert, update and delete until they are stopped. Each keeps to families of its own. */
export class Load {
  readonly ledger: Ledger
  readonly errors: string[] = []
  /** How many writes of the old application failed, or found no row, because of the cut-over. */
  refused = 0
  /** The application whose writes may fail. */
  retired: AppShape | undefined
  /** Each write goes through one of these, so both applications work on each other's rows. */
  shapes: readonly AppShape[] = [OLD]
  /** Whether an update of a child also draws another day for it, which may move it to another partition. */
  movesChildren = false
  writes = 0
  onStatement: (ms: number) => void = () => {}
  #running = true
  readonly #writers: Writer[] = []
  readonly #loops: Promise<void>[] = []
  /** The last write that runs alone. */
  #lone: Promise<unknown> = Promise.resolve()
  /** Each writer's last write. */
  readonly #latest: Map<Writer, Promise<void>> = new Map()

  constructor(flavour: Flavour, parents: number) {
    this.ledger = new Ledger(flavour, parents)
  }

  async start(database: Pick<Database, 'connect'>, count: number, pauseMs: number): Promise<this> {
    for (let number = 0; number < count; number++) {
      const writer = new Writer(this, await database.connect(), number, count)
      this.#writers.push(writer)
      this.#loops.push(this.#loop(writer, pauseMs))
    }
    return this
  }

  async #loop(writer: Writer, pauseMs: number): Promise<void> {
    const { writes, locksGaps } = this.ledger.flavour
    while (this.#running) {
      const write = writes[writer.random(writes.length)]!
      const runsAlone = locksGaps && write.locksRange
      const turn = runsAlone ? Promise.all(this.#latest.values()) : this.#lone
      const done = turn.then(() => writer.perform(write))
      this.#latest.set(writer, done)
      if (runsAlone) this.#lone = done
      await done
      await sleep(pauseMs)
    }
  }

  /** Resolves once every writer has begun and ended this many further writes. */
  async advance(writes: number): Promise<void> {
    const goals = this.#writers.map(({ done }) => done + writes + 1)
    while (this.#writers.some(({ done }, at) => done < (goals[at] as number))) await sleep(2)
  }

  /** Resolves once no other application is writing. */
  async deploy(...shapes: AppShape[]): Promise<void> {
    this.shapes = shapes
    await this.advance(0)
  }

  /** Follows the steps of `finish`: the old application runs into the cut-over, and the new one starts after it. */
  replaceAt(phase: string | undefined, next: AppShape): void {
    if (phase === 'cut-over') this.retired = OLD
    if (phase === 'cleanup') this.shapes = [next]
  }

  async stop(): Promise<void> {
    this.#running = false
    await Promise.all(this.#loops)
  }
}
