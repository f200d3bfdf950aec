import { isRecord, type Row } from '@keywright/sql/internal'
import type { ModelInfo } from '../declaration/schema-info.js'
import type { SqlQuery } from './adapter-types.js'
import { unreadable } from './refusal.js'

/*
 * Prisma selects, then writes, and ignores how many rows the write hit. Only the driver sees that
 * count, and no context reaches it from the call, because Prisma batches calls. So the extension
 * signs a filter with two conditions that every version meets, `> SIGNATURE` and `<> token`, and the
 * driver's wrapper finds the pair among a statement's parameters. The version's bounds follow them.
 * The upper one is `CLOSED`, which no version meets, until the wrapper puts in the real one: a check
 * that the wrapper does not see matches no row.
 */
const SIGNATURE = -2_100_000_007
const SIGNATURE_TEXT = String(SIGNATURE)
const CLOSED = -2_100_000_009
const FIRST_TOKEN = -2_000_000_000
const TOKENS = 1_000_000_000

/** A `take` from here up asks for a locking read of `take - LOCKING_TAKE` rows. */
export const LOCKING_TAKE = 2_146_000_000
export const LOCKING_ROWS = 1_000_000

/** One call of the Prisma client. */
export interface MarkedCall {
  readonly marks: Mark[]
  /** The moment, by `Marks.now`, at which it began. */
  readonly startedAt: number
  /** Whether it has nested writes, so that some may precede the one that loses. */
  nested: boolean
  ended: boolean
  /** Whether Prisma gave it up with an error. */
  failed: boolean
}

/** What the driver's wrapper must do for one filter, and what it saw. */
export interface Mark {
  readonly call: MarkedCall
  readonly model: ModelInfo
  readonly token: number
  /**
   * - `row`: each statement must hit the row.
   * - `locked-row`: the same, but Prisma may write by id alone the row that the select has locked.
   * - `found-row`: the row is selected whatever its version, and must exist; the write must hit it.
   * - `upsert`: the same, but an absent row is created.
   * - `rows`: any number may match. They are locked, because Prisma may write them by id alone.
   * - `watch`: nothing is checked.
   */
  readonly kind: 'row' | 'locked-row' | 'found-row' | 'upsert' | 'rows' | 'watch'
  /** The one version that the filter names, if it does. */
  readonly version: number | undefined
  seen?: boolean
  /** Whether it was seen in a write, whose rows were counted. */
  written?: boolean
  /** Set while a select has found its row, and the write that must be counted has not come. */
  selectedAt?: number | undefined
  missed?: 'select' | 'write'
  /** Whether its transaction was rolled back because that write never came. */
  uncounted?: boolean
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

export function isCheck({ mark }: Sighting): boolean {
  return mark.kind !== 'watch'
}

/** Prisma sends an integer as a number or as text. */
function equals(parameter: unknown, value: number): boolean {
  if (typeof parameter === 'number') return parameter === value
  return typeof parameter === 'bigint' || (typeof parameter === 'string' && parameter.startsWith('-'))
    ? Number(parameter) === value
    : false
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
  add(call: MarkedCall, model: ModelInfo, kind: Mark['kind'], version?: number): [Mark, object] {
    if (this.#live.size >= this.#sweepAtSize) this.#sweep()
    const mark: Mark = { call, model, kind, version, token: FIRST_TOKEN + (this.#issued++ % TOKENS) }
    call.marks.push(mark)
    this.#live.set(mark.token, new WeakRef(mark))
    const condition =
      kind === 'watch'
        ? { gt: SIGNATURE, not: mark.token }
        : { gt: SIGNATURE, not: mark.token, gte: version ?? 0, lte: CLOSED }
    return [mark, { [model.version?.field as string]: condition }]
  }

  end(call: MarkedCall): void {
    call.ended = true
    for (const { token } of call.marks) this.#live.delete(token)
  }

  /** Whether a condition is a signature, as when another extension sends a marked filter through again. */
  static isSignature(condition: unknown): boolean {
    return (condition as { gt?: unknown } | null | undefined)?.gt === SIGNATURE
  }

  /** The tokens of the marks anywhere in a call's arguments. */
  static tokensIn(value: unknown, tokens: Set<unknown> = new Set()): Set<unknown> {
    if (Marks.isSignature(value)) tokens.add((value as Row).not)
    else if (Array.isArray(value) || isRecord(value)) {
      for (const part of Object.values(value)) Marks.tokensIn(part, tokens)
    }
    return tokens
  }

  /** The marks in a statement. Throws if it has parts of one, but not in the form that they were given. */
  sightings({ sql, args }: SqlQuery): Sighting[] {
    const found: Sighting[] = []
    if (this.#live.size === 0) return found
    let closed = 0
    for (let at = 0; at < args.length; at++) {
      if (equals(args[at], CLOSED)) closed++
      const mark = equals(args[at], SIGNATURE) ? this.#markOf(args[at + 1]) : undefined
      if (mark) found.push({ mark, at })
    }
    const checks = found.filter(isCheck)
    const whole = checks.length === closed && checks.every(({ at }) => equals(args[at + 3], CLOSED))
    // A value of the application's own may equal one of ours, but hardly beside a token that is in use.
    if (sql.includes(SIGNATURE_TEXT) || (!whole && args.some((value) => this.#markOf(value)))) {
      throw unreadable("the version among the statement's parameters")
    }
    return found
  }

  #markOf(token: unknown): Mark | undefined {
    return typeof token === 'object' ? undefined : this.#live.get(Number(token))?.deref()
  }

  #sweep(): void {
    for (const [token, mark] of this.#live) if (!mark.deref()) this.#live.delete(token)
    this.#sweepAtSize = Math.max(1024, this.#live.size * 2)
  }
}
