import { KeywrightError } from '@keywright/core'
import { type KeySource, Sequencer, type TimeLayout, tickAt } from '@keywright/core/internal'
import type { Task } from '../task.js'
import { publish } from './events.js'
import type { Ledger } from './ledger.js'
import { checkLayouts, type NodeMark, NodeRows } from './nodes.js'
import type { Stock } from './stock.js'
import { databaseTick, firstTickFrom, planWindow, startMsOf, type Window } from './window.js'

export type NodeSource = Extract<KeySource, { kind: 'leased-node' }>

/** A crash wastes one span, so spans start short and grow only while a process lives on. */
const FIRST_SPAN_MS = 4000
const LONGEST_SPAN_MS = 60_000
/** A clock that falls by more than this is measured against the database's again. */
const CLOCK_FALL_MS = 1000

// The places in `#seen`.
const CLOCK_MS = 0
const TARGET_TICK = 1
const LATEST_TICK = 2
const RENEW_TICK = 3

interface Lease {
  readonly mark: NodeMark
  readonly window: Window
  readonly startTick: number
  readonly nowTick: number
  readonly offsetMs: number
}

/**
 * A node for a window of time. Keys are stamped only inside the window, and the windows of a node never
 * overlap, so a wrong clock or a pause can cost accuracy but not uniqueness.
 */
export class NodeStock implements Stock<bigint> {
  low = true
  stale = false
  dueInMs: number | undefined
  readonly #name: string
  readonly #layout: TimeLayout
  readonly #clock: () => number
  readonly #rows: NodeRows
  readonly #columns: ReadonlySet<string>
  #columnsChecked = 0
  #lease: Lease | undefined
  #sequencer: Sequencer | undefined
  #spanMs = FIRST_SPAN_MS
  // Floats in an array, as a field would box each time that is stored in it.
  readonly #seen: Float64Array = new Float64Array([Number.NaN, 0, 0, 0])

  /** `columns` names those that use this stock, and may grow. */
  constructor(name: string, source: NodeSource, columns: ReadonlySet<string>) {
    this.#name = name
    this.#layout = source.layout
    this.#clock = source.clock
    this.#rows = new NodeRows(source.layout, source.nodes)
    this.#columns = columns
  }

  take(): bigint | undefined {
    const sequencer = this.#sequencer
    if (!sequencer) return undefined
    const seen = this.#seen
    const clockMs = this.#clock()
    if (clockMs !== seen[CLOCK_MS]) this.#observe(clockMs)
    const key = sequencer.next(seen[TARGET_TICK] as number)
    if (key === undefined || sequencer.tick >= (seen[RENEW_TICK] as number)) this.low = true
    return key
  }

  get left(): number {
    if (!this.#lease || !this.#sequencer) return 0
    const { tailTick, endTick } = this.#lease.window
    const { tick, counter, limits } = this.#sequencer
    const wholeTicks = Math.max(0, endTick - 1 - Math.max(tick, tailTick))
    return wholeTicks * (limits.maxCounter + 1) + (tick < tailTick ? 1 : limits.maxCounter - counter)
  }

  *lease(ledger: Ledger, need: () => number): Task<void> {
    const columns = [...this.#columns]
    if (columns.length > this.#columnsChecked) yield* checkLayouts(ledger, columns, this.#rows.layout)
    this.#columnsChecked = columns.length
    const lease =
      (this.#lease && (yield* this.#extend(ledger, this.#lease, need()))) ??
      (yield* ledger.race(() => this.#acquire(ledger, need())))
    const { mark, window, nowTick, offsetMs } = lease
    const startTick = Math.max(lease.startTick, this.#unusedTick())
    this.#lease = lease
    this.#sequencer = new Sequencer(this.#layout, mark.node, startTick, window.endTick)
    this.#seen.set([Number.NaN, 0, nowTick, window.renewTick])
    this.low = false
    this.stale = false
    this.dueInMs = Math.min(LONGEST_SPAN_MS, (window.renewTick - nowTick) * this.#layout.unitMs)
    const start = new Date(startMsOf(this.#layout, startTick))
    const end = new Date(mark.untilMs)
    publish({ type: 'window', name: this.#name, node: mark.node, start, end, clockOffsetMs: offsetMs })
  }

  /** Lowers the mark to the last tick used, unless someone has leased the time after this window. */
  *release(ledger: Ledger): Task<void> {
    if (!this.#lease) return
    const { mark } = this.#lease
    const untilMs = Math.min(mark.untilMs, startMsOf(this.#layout, this.#unusedTick()))
    this.#sequencer = undefined
    this.#lease = undefined
    if (yield* this.#rows.move(ledger, mark, untilMs))
      publish({ type: 'release', name: this.#name, node: mark.node })
  }

  /** Keeps the node, if nobody has leased it since. */
  *#extend(ledger: Ledger, held: Lease, count: number): Task<Lease | undefined> {
    const nowMs = yield* this.#rows.now(ledger)
    // After a long silence, as between the calls of a serverless function, a long span would go to waste.
    const active = nowMs - held.mark.untilMs < LONGEST_SPAN_MS
    const spanMs = active ? Math.min(LONGEST_SPAN_MS, this.#spanMs * 2) : FIRST_SPAN_MS
    return yield* this.#reserve(ledger, held.mark, held.startTick, nowMs, spanMs, count)
  }

  *#acquire(ledger: Ledger, count: number): Task<Lease | undefined> {
    const picked = yield* this.#rows.pick(ledger)
    if (!picked) return undefined
    const { mark, nowMs } = picked
    const startTick = Math.max(firstTickFrom(this.#layout, mark.untilMs), databaseTick(this.#layout, nowMs))
    return yield* this.#reserve(ledger, mark, startTick, nowMs, FIRST_SPAN_MS, count)
  }

  /** `startTick` is the first that is this process's if the mark is still as it was seen. */
  *#reserve(
    ledger: Ledger,
    seen: NodeMark,
    startTick: number,
    nowMs: number,
    spanMs: number,
    count: number,
  ): Task<Lease | undefined> {
    const layout = this.#layout
    const offsetMs = nowMs - checked(this.#clock())
    const nowTick = databaseTick(layout, nowMs)
    const from = Math.max(startTick, nowTick, this.#unusedTick())
    const window = planWindow(layout, from, ledger.inTransaction ? 0 : spanMs, Math.max(count, 1))
    // Never lowered: keys are made in the old window until the answer comes, or for good if it is lost.
    const untilMs = Math.max(seen.untilMs, startMsOf(layout, window.endTick))
    const mark = yield* this.#rows.move(ledger, seen, untilMs)
    if (!mark) return undefined
    this.#spanMs = spanMs
    return { mark, window, startTick, nowTick, offsetMs }
  }

  /** Keys keep rising from one window to the next. */
  #unusedTick(): number {
    return (this.#sequencer?.tick ?? -1) + 1
  }

  #observe(clockMs: number): void {
    const { window, offsetMs } = this.#lease as Lease
    const seen = this.#seen
    const nowTick = tickAt(this.#layout, checked(clockMs) + offsetMs)
    const latestTick = Math.max(nowTick, seen[LATEST_TICK] as number)
    seen[CLOCK_MS] = clockMs
    seen[TARGET_TICK] = Math.min(nowTick, window.tailTick)
    seen[LATEST_TICK] = latestTick
    this.stale = nowTick > window.tailTick || (latestTick - nowTick) * this.#layout.unitMs > CLOCK_FALL_MS
    if (this.stale) this.low = true
  }
}

function checked(clockMs: number): number {
  if (Number.isFinite(clockMs)) return clockMs
  throw new KeywrightError('INVALID_OPTION', `The clock reads ${clockMs}. It must return Unix milliseconds.`)
}
