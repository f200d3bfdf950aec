import type { Step } from '../changes/draft/step.js'
import type { OnlinePlanOptions, OnlineStatus, Pace } from '../databases/online.js'
import type { Plan } from '../plan/model.js'

export interface PreparedChange {
  /** With counted rows. */
  readonly plan: Plan
  /** `key-map`: the external ids that are stored under several internal ids, and the first of them. */
  readonly merged?: { readonly count: number; readonly examples: readonly MergedId[] } | undefined
}

interface MergedId {
  readonly externalId: string
  readonly internalIds: number
}

export interface PrepareOptions extends OnlinePlanOptions {
  /** Whether the change is made while the application writes. */
  readonly online?: boolean | undefined
}

export interface ApplyOptions extends PrepareOptions, RunOptions {
  /** Makes the change although the journal shows that this database has had it. */
  readonly again?: boolean | undefined
}

export interface RunOptions extends Pace {
  /** Asked once, before anything changes, and declines by throwing. `resumeAt` is the step at which an earlier run stopped. */
  confirm?(prepared: PreparedChange, resumeAt?: number): void | Promise<void>
  /** Told of each step as it starts. */
  onProgress?(progress: Progress): void
}

export interface Progress {
  readonly step: Step
  /** Counts from 0. */
  readonly index: number
  readonly total: number
}

export interface ApplyResult extends Partial<PreparedChange> {
  /** `unchanged`: there was nothing to do, or this database has had the change. */
  readonly outcome: 'applied' | 'resumed' | 'unchanged'
  /** When the change began, if it is the journal that says that there is nothing to do. */
  readonly ranAt?: Date
  readonly verification?: Verification
}

export interface Verification {
  readonly title: string
  readonly ok: boolean
  readonly checks: readonly {
    readonly kind: 'rows' | 'links' | 'constraints'
    readonly table: string
    readonly ok: boolean
    readonly message: string
    /** Of links: the referring columns, the rows of them that were counted, and the table referred to. */
    readonly columns?: readonly string[]
    readonly where?: { readonly column: string; readonly value: string } | undefined
    readonly target?: string
    /** Of rows and links: how many there were, and how many there are. */
    readonly before?: number
    readonly after?: number
  }[]
  /** What `--leave` named. None of it was changed or checked. */
  readonly left: NonNullable<Plan['left']>
}

/** A change in the journal. */
export interface ChangeStatus {
  readonly id: number
  readonly title: string
  readonly state: 'unfinished' | 'done' | 'aborted'
  readonly stepsDone: number
  readonly steps: number
  readonly startedAt: Date
  readonly finishedAt?: Date | undefined
  /** Of an online change that is unfinished. */
  readonly online?: OnlineStatus | undefined
}
