import { KeywrightError } from '@keywright/core'
import type { TextRow } from '@keywright/sql/internal'
import { type MigrationConnection, readRows } from '../../connection.js'

/** A look at a bounded number of rows. */
export interface RowProbe {
  /** What it reads, for the user. */
  readonly about: string
  /** Selects one column of text, called `found`. */
  readonly select: string
}

/** Each table of a statement holds a lock until its end, and SQLite unites at most 500 selects. */
const BATCH = 200

/** Reads in read-only transactions, many tables to a statement. What it cannot read, it lists. */
export class ProbeReader {
  readonly connection: MigrationConnection
  readonly #begin: readonly string[]
  /** By reason: what was left out. */
  readonly #missed = new Map<string, Set<string>>()

  constructor(connection: MigrationConnection, begin: readonly string[]) {
    this.connection = connection
    this.#begin = begin
  }

  get unchecked(): string[] {
    return [...this.#missed].map(([reason, missed]) => {
      const more = missed.size > 5 ? ` and ${missed.size - 5} more` : ''
      return `${[...missed].slice(0, 5).join(', ')}${more}: ${reason}`
    })
  }

  miss(about: string, reason: string): void {
    this.#missed.set(reason, (this.#missed.get(reason) ?? new Set<string>()).add(about))
  }

  /** The outcome of `work`, or `undefined` if the database refuses it. */
  async attempt<T>(about: string, work: () => Promise<T>): Promise<T | undefined> {
    const outcome = await this.#transaction(work)
    if ('value' in outcome) return outcome.value
    this.miss(about, outcome.failure)
    return undefined
  }

  /** The values that each item's probe finds, in no order. An item whose probe is refused has no entry. */
  async probe<Item>(items: readonly Item[], probeOf: (item: Item) => RowProbe): Promise<Map<Item, string[]>> {
    const found = new Map<Item, string[]>()
    const run = async (batch: readonly Item[]): Promise<void> => {
      const probes = batch.map(probeOf)
      const sql = probes
        .map(({ select }, at) => `select ${at} as probe, found from (${select}) as probed`)
        .join('\nunion all ')
      const outcome = await this.#transaction<TextRow[]>(() => readRows(this.connection, sql))
      if ('value' in outcome) {
        for (const item of batch) found.set(item, [])
        for (const { probe, found: value } of outcome.value)
          if (typeof value === 'string') found.get(batch[Number(probe)] as Item)?.push(value)
      } else if (batch.length === 1) this.miss(probes[0]?.about ?? '', outcome.failure)
      else {
        // One locked or forbidden table must not hide the others.
        await run(batch.slice(0, batch.length >> 1))
        await run(batch.slice(batch.length >> 1))
      }
    }
    for (let at = 0; at < items.length; at += BATCH) await run(items.slice(at, at + BATCH))
    return found
  }

  /** A lost connection fails the rollback too, and so is thrown. */
  async #transaction<T>(work: () => Promise<T>): Promise<{ value: T } | { failure: string }> {
    for (const sql of this.#begin) await this.connection.execute(sql)
    try {
      return { value: await work() }
    } catch (error) {
      if (error instanceof KeywrightError && error.code === 'FORMAT_TOO_NEW') throw error
      return { failure: (error as Error).message.replace(/ - sql:.*|\n.*/s, '') }
    } finally {
      await this.connection.execute('rollback')
    }
  }
}
