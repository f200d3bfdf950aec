import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import type { DraftedChange } from '../changes/change.js'
import type { TableChange } from '../changes/draft/outcome.js'
import type { Edit } from '../changes/draft/reshape.js'
import type { Step } from '../changes/draft/step.js'
import type { PlanOptions } from '../changes/request.js'
import type { MigrationConnection } from '../connection.js'
import type { Backfill } from '../journal-format.js'

/** Holds the maps and the functions of the one unfinished change. Its triggers and mirrors carry this name too. */
export const WORK: string = 'keywright_online'

/** A setting that is on while a batch runs, which fills the columns itself. */
export const BACKFILLING: string = 'keywright.backfilling'

/** How a database makes changes while the application writes. */
export interface OnlinePlanner {
  /** The database's name in messages. */
  readonly product: string
  /** Throws `MIGRATION_REFUSED` if this server is too old. */
  checkServer(catalog: Catalog): void
  /** `undefined` if no table changes. `suffix` ends the names of new columns. Throws `MIGRATION_REFUSED`. */
  outline(
    connection: MigrationConnection,
    change: DraftedChange,
    locking: LockingSteps,
    suffix: string,
  ): Promise<OnlineOutline | undefined>
}

/** The same change under locks, which an ORM's migration makes where it was not made online. */
export interface LockingSteps {
  readonly steps: readonly Step[]
  readonly down: readonly Step[]
  readonly includesSetup: boolean
}

/** An online change before it is tried against the rows. */
export interface OnlineOutline {
  readonly edits: readonly Edit[]
  /** What the rows must pass besides the locking change's guards. */
  readonly guards: readonly Step[]
  readonly steps: readonly OnlineStep[]
  readonly tables: readonly TableChange[]
  readonly notes: readonly string[]
  readonly warnings: readonly string[]
  readonly online: OnlinePlan
}

/** What a plan for `--online` holds besides its steps. */
export interface OnlinePlan {
  /** Tells a generated migration whether this is the change that it holds. */
  readonly id: string
  /** The schemas in which the SQL's unqualified names are found, as SQL. */
  readonly searchPath: string
  /** The index of the first step that `finish` runs. */
  readonly finishAt: number
  /** The tables as they would be if every column kept its name. */
  readonly unrenamed: readonly TableChange[]
  /** By `table.name`: what the columns, indexes and constraints that get new names were called. */
  readonly formerNames: Readonly<Record<string, string>>
  readonly shadows: readonly Shadow[]
  /** They take back any number of the steps before the cut-over. The first is followed by the `undo` of those that ran. */
  readonly abort: readonly OnlineStep[]
  /** For an ORM's history: the whole change at once, unless it was made online. */
  readonly migration: { readonly steps: readonly Step[]; readonly down: readonly Step[] }
}

/** A new column that is kept in step with the one that it will replace. */
export interface Shadow {
  readonly table: TableName
  readonly column: string
  readonly name: string
  /** Whether it keeps its own name for good. Otherwise it takes the old column's. */
  readonly keepsName: boolean
}

export interface Locks {
  readonly mode: 'access exclusive' | 'share row exclusive'
  /** As SQL. */
  readonly tables: readonly string[]
}

export type Action =
  /** The statements commit together, and with their note in the journal. */
  | { readonly kind: 'transaction' }
  /** The statement ends in a condition on the rows `t` of `source`, and runs for one range of pages after another. */
  | { readonly kind: 'batches'; readonly source: string; readonly mutesTriggers: boolean }
  /** The statement builds this index concurrently. */
  | { readonly kind: 'index'; readonly index: string }
  /** The statement drops an index concurrently. */
  | { readonly kind: 'drop-index' }
  /** The statement counts rows whose two shapes differ. */
  | { readonly kind: 'verify' }
  /** A transaction. Views and the like are set aside before it, and restored before the statement at `restoreAt`. */
  | { readonly kind: 'cut-over'; readonly restoreAt: number }

export interface OnlineStep extends Step {
  readonly phase: 'expand' | 'backfill' | 'validate' | 'cut-over' | 'cleanup'
  readonly action: Action
  /** The locks that would hold the application up. They are taken first, under one timeout. */
  readonly locks?: Locks | undefined
}

export interface OnlineStatus {
  /** `ready`: both shapes are in step, and the change waits for `finish`. */
  readonly phase: 'expand' | 'backfill' | 'validate' | 'ready' | 'cleanup' | 'aborting'
  /** The step that is running or comes next. */
  readonly step: string | undefined
  /** The share that is done, from 0 to 1, and an estimate from its speed so far. */
  readonly backfill?: { readonly share: number; readonly secondsLeft: number } | undefined
}

export function estimateBackfill({ done, total, spentMs }: Backfill): NonNullable<OnlineStatus['backfill']> {
  return { share: done / total, secondsLeft: Math.ceil(((spentMs / done) * (total - done)) / 1000) }
}

export const DEFAULT_SUFFIX: string = '_new'

export interface OnlinePlanOptions extends PlanOptions {
  /** Ends the names of the new columns. By default `_new`. */
  readonly suffix?: string | undefined
}

/** How gently a change runs, in whole milliseconds. Each run may choose anew. */
export interface Pace {
  /** How long the application may queue behind one attempt to lock. By default 100. */
  readonly lockTimeoutMs?: number | undefined
  /** How long a batch should take. By default 50. */
  readonly batchMs?: number | undefined
  /** Batches pause while a replica is further behind than this. */
  readonly maxLagMs?: number | undefined
  /** Told why the change is waiting, every few seconds at most. */
  onWait?(reason: string): void
  /** Told how long the cut-over's transaction took from sending to reply, with its wait for the locks. */
  onCutOver?(ms: number): void
  onBatch?(backfill: NonNullable<OnlineStatus['backfill']>): void
}
