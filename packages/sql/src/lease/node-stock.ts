import { KeywrightError } from '@keywright/core'
import { type KeySource, Sequencer, type TimeLayout, tickAt } from '@keywright/core/internal'
import type { Task } from '../task.js'
import { publish } from './events.js'
import type { Ledger } from './ledger.js'
import { checkLayouts, type NodeMark, NodeRows } from './nodes.js'
import type { Stock } from './stock.js'
import { databaseTick, firstTickFrom, MOST_AHEAD_MS, planWindow, startMsOf, type Window } from './window.js'

export type NodeSource = Extract<KeySource, { kind: 'leased-node' }>

/** A crash wastes one span, so spans start short and grow only while a process lives on. */
const FIRST_SPAN_MS = 4000
const LONGEST_SPAN_MS = 60_000
/** Where processes queue for nodes, first spans halve with each such lead, which keeps the queue short. */
const HALVING_LEAD_MS = 20_000
const WARNING_LEAD_MS = 30_000
/** A clock that falls by more than this is measured against the database's again. */
const CLOCK_FALL_MS = 1000

const FEWER_PROCESSES = 'Run fewer processes, end them with kw.close(), or give the strategy more nodes.'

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
  /** The first tick after those of dropped leases. */
  #afterDropped = 0
  #latestDatabaseTick = 0
  #warned = false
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

  drop(): void {
    this.#afterDropped = this.#unusedTick()
    this.#sequencer = undefined
    this.#lease = undefined
    this.low = true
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
    const nowTick = databaseTick(this.#layout, nowMs)
    const startTick = Math.max(firstTickFrom(this.#layout, mark.untilMs), nowTick)
    const leadMs = Math.max(0, startTick - this.#presentTick(ledger, nowTick)) * this.#layout.unitMs
    const spanMs = FIRST_SPAN_MS / 2 ** (leadMs / HALVING_LEAD_MS)
    const lease = yield* this.#reserve(ledger, mark, startTick, nowMs, spanMs, count)
    if (lease && leadMs > WARNING_LEAD_MS) this.#warnOfLead(leadMs)
    return lease
  }

  /** `firstTick` is the first that is this process's if the mark is still as it was seen. */
  *#reserve(
    ledger: Ledger,
    seen: NodeMark,
    firstTick: number,
    nowMs: number,
    wantedMs: number,
    count: number,
  ): Task<Lease | undefined> {
    const layout = this.#layout
    const offsetMs = nowMs - checked(this.#clock())
    const nowTick = databaseTick(layout, nowMs)
    const startTick = Math.max(firstTick, firstTickFrom(layout, ledger.history.floorMs))
    const from = Math.max(startTick, nowTick, this.#unusedTick())
    const limitTick = this.#presentTick(ledger, nowTick) + Math.floor(MOST_AHEAD_MS / layout.unitMs)
    const roomMs = (limitTick - from) * layout.unitMs
    const spanMs = Math.max(1, Math.min(wantedMs, roomMs / 2))
    const window = planWindow(layout, from, ledger.inTransaction ? 0 : spanMs, Math.max(count, 1))
    if (window.endTick > limitTick) throw this.#tooFarAhead(window, nowMs)
    // Never lowered: keys are made in the old window until the answer comes, or for good if it is lost.
    const untilMs = Math.max(seen.untilMs, startMsOf(layout, window.endTick))
    const mark = yield* this.#rows.move(ledger, seen, untilMs)
    if (!mark) return undefined
    this.#spanMs = spanMs
    return { mark, window, startTick, nowTick, offsetMs }
  }

  /** What a lead is measured from. A failover moves it on, and a clock that falls does not move it back. */
  #presentTick(ledger: Ledger, nowTick: number): number {
    this.#latestDatabaseTick = Math.max(this.#latestDatabaseTick, nowTick)
    return Math.max(this.#latestDatabaseTick, firstTickFrom(this.#layout, ledger.history.floorMs))
  }

  #warnOfLead(leadMs: number): void {
    if (this.#warned) return
    this.#warned = true
    process.emitWarning(
      `The keys of "${this.#name}" bear a time ${Math.round(leadMs / 1000)} seconds ahead, as all of its nodes are leased until then. ${FEWER_PROCESSES}`,
      { code: 'KEYWRIGHT_TIME_AHEAD' },
    )
  }

  #tooFarAhead({ endTick }: Window, nowMs: number): KeywrightError {
    const seconds = Math.round((startMsOf(this.#layout, endTick) - nowMs) / 1000)
    return new KeywrightError(
      'KEYS_EXHAUSTED',
      `The keys of "${this.#name}" would bear a time ${seconds} seconds ahead of the database's clock, and the limit is ${MOST_AHEAD_MS / 1000}. Wait, or draw fewer at once. ${FEWER_PROCESSES} If that clock was set back, run "keywright advance --keys 0 --apps 0 --ahead-ms ${seconds * 1000}".`,
    )
  }

  /** Keys keep rising from one window to the next. */
  #unusedTick(): number {
    return this.#sequencer ? this.#sequencer.tick + 1 : this.#afterDropped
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
