import type { ModelInfo } from '../declaration/schema-info.js'

/*
 * Prisma selects, then writes, and ignores how many rows the write hit. Only the driver sees that
 * count, and no context reaches it from the call, because Prisma batches calls. So the extension
 * signs a filter with two conditions that every version meets, `> SIGNATURE` and `<> token`, and the
 * driver's wrapper finds the pair among a statement's parameters.
 */
const SIGNATURE = -2_100_000_007
const SIGNATURE_TEXT = String(SIGNATURE)
const FIRST_TOKEN = -2_000_000_000
const TOKENS = 1_000_000_000

/** A `take` from here up asks for a locking read of `take - LOCKING_TAKE` rows. */
export const LOCKING_TAKE = 2_146_000_000
export const LOCKING_ROWS = 1_000_000

/** One call of the Prisma client. */
export interface Call {
  readonly marks: Mark[]
  /** The moment, by `Marks.now`, at which it began. */
  readonly startedAt: number
  /** Whether it has nested writes, so that some may precede the one that loses. */
  nested: boolean
  ended: boolean
}

/** What the driver's wrapper must do for one filter, and what it saw. */
export interface Mark {
  readonly call: Call
  readonly model: ModelInfo
  readonly token: number
  /**
   * - `row`: each statement must hit the row.
   * - `found-row`: the row is selected whatever its version, and must exist; the write must hit it.
   * - `upsert`: the same, but an absent row is created.
   * - `rows`: any number may match. They are locked, because Prisma may write them by id alone.
   * - `watch`: nothing is checked.
   */
  readonly kind: 'row' | 'found-row' | 'upsert' | 'rows' | 'watch'
  seen?: boolean
  missed?: 'select' | 'write'
  /** Whether the filter is an update's, whose data raises the version. */
  raises?: boolean
  /** The primary key of the row that it matched. */
  matchedKey?: string
}

export interface Sighting {
  readonly mark: Mark
  /** The index of its signature among the parameters. The token and the version's two bounds follow. */
  readonly at: number
}

/** The filters that are on their way from the extension to the driver. */
export class Marks {
  /** Weak, because Prisma never settles the other calls of a batch in which one is invalid. */
  readonly #live: Map<number, WeakRef<Mark>> = new Map()
  #issued = 0
  #sweepAtSize = 1024
  #clock = 0

  /** Counts calls and writes, to tell which came first. */
  now(): number {
    return ++this.#clock
  }

  /** A new mark, and the condition that carries it. Its parts must keep their order. */
  add(call: Call, model: ModelInfo, kind: Mark['kind'], version?: number): [Mark, object] {
    if (this.#live.size >= this.#sweepAtSize) this.#sweep()
    const mark: Mark = { call, model, kind, token: FIRST_TOKEN + (this.#issued++ % TOKENS) }
    call.marks.push(mark)
    this.#live.set(mark.token, new WeakRef(mark))
    const condition =
      version === undefined
        ? { gt: SIGNATURE, not: mark.token }
        : { gt: SIGNATURE, not: mark.token, gte: version, lte: version }
    return [mark, { [model.version?.field as string]: condition }]
  }

  end(call: Call): void {
    call.ended = true
    for (const { token } of call.marks) this.#live.delete(token)
  }

  /** Whether a condition is a signature, as when another extension sends a marked filter through again. */
  static isSignature(condition: unknown): boolean {
    return (condition as { gt?: unknown } | null | undefined)?.gt === SIGNATURE
  }

  sightings(parameters: readonly unknown[]): Sighting[] {
    const found: Sighting[] = []
    if (this.#live.size === 0) return found
    for (let at = 0; at < parameters.length; at++) {
      if (parameters[at] !== SIGNATURE && parameters[at] !== SIGNATURE_TEXT) continue
      const mark = this.#live.get(Number(parameters[at + 1]))?.deref()
      if (mark) found.push({ mark, at })
    }
    return found
  }

  #sweep(): void {
    for (const [token, mark] of this.#live) if (!mark.deref()) this.#live.delete(token)
    this.#sweepAtSize = Math.max(1024, this.#live.size * 2)
  }
}
