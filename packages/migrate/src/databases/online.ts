import { definitionOf } from '@keywright/core/internal'
import type { Catalog } from '../catalog/catalog.js'
import { label } from '../catalog/lookup.js'
import { shortHash } from '../catalog/standard-sql.js'
import type { DraftedChange, WantedKey } from '../changes/change.js'
import type { TableChange } from '../changes/draft/draft.js'
import type { Edit } from '../changes/draft/reshape.js'
import type { Step } from '../changes/draft/step.js'
import type { PlanOptions } from '../changes/request.js'
import type { MigrationConnection } from '../connection.js'
import type { Backfill, StoredOnlinePlan, StoredOnlineStep, StoredStep } from '../journal-format.js'

/** Holds the maps and the functions of the one unfinished change. Its triggers and mirrors carry this name too. */
export const WORK: string = 'keywright_online'

/** A setting that is on while a batch runs, which fills the columns itself. */
export const BACKFILLING: string = 'keywright.backfilling'

/** The error code of a step that has found a partition which it has yet to work on. */
export const PARTITION_ADDED: string = 'KW002'

/** How a database makes changes while the application writes. */
export interface OnlinePlanner {
  /** The database's name in messages. */
  readonly product: string
  /** Whether the old and the new application can run side by side, with `--suffix`. */
  readonly takesSuffix: boolean
  /** Throws `MIGRATION_REFUSED` if this server is too old. */
  checkServer(catalog: Catalog): void
  /** `undefined` if no table changes. Without a `suffix` every column keeps its name. Throws `MIGRATION_REFUSED`. */
  outline(
    connection: MigrationConnection,
    change: DraftedChange,
    locking: LockingSteps,
    suffix: string | undefined,
  ): Promise<OnlineOutline | undefined>
  /** The id that the first release gave this change by default. Absent where it had no online changes. */
  formerId?(connection: MigrationConnection, change: DraftedChange): Promise<string>
}

/** The same change under locks, which an ORM's migration makes where it was not made online. */
export interface LockingSteps {
  readonly steps: readonly Step[]
  /** The same steps as they go into a migration: they note the change in the journal, and do nothing a second time. */
  readonly journalled: readonly Step[]
  readonly down: readonly Step[]
  readonly includesSetup: boolean
  readonly tables: readonly TableChange[]
  /** The whole migration, for a database whose SQL cannot wrap `journalled` in a condition. */
  unlessMadeOnline(run: OnlineRun): OnlinePlan['migration']
}

/** What a migration asks the journal about an online change. */
export interface OnlineRun {
  /** A query that finds a row if the change is so far that the new application can run. */
  readonly hasRun: string
  /** They stop the migration while it is not, or while another change is unfinished. */
  readonly checks: readonly Step[]
}

/**
 * Names a change by its outcome, which is the same on every database that has the schema. Under their old names, the
 * keys of two layouts look alike.
 */
export function changeId(
  { title, keys }: DraftedChange,
  tables: readonly TableChange[],
  detail: 'with layouts' | 'without layouts',
): string {
  const columns = tables.map(({ after, roles }) => [
    label(after),
    after.columns
      .filter(({ name }) => roles[name])
      .map(({ name, type }) => [name, type])
      .sort(),
  ])
  const layouts =
    detail === 'with layouts' ? keys.map(({ strategy }) => strategy && definitionOf(strategy).source) : []
  const json = JSON.stringify([title, columns, ...layouts], (_name, value) =>
    typeof value === 'bigint' ? String(value) : value,
  )
  return shortHash(json, 16)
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

// These exist only for the runner, which takes them from the journal. So its format defines them.
export type OnlinePlan = StoredOnlinePlan
export type Shadow = OnlinePlan['shadows'][number]
export type Locks = NonNullable<StoredStep['locks']>
export type OnlineStep = Step & StoredOnlineStep

/** Whether the new application can start only once the change has cut over. */
export function deploysAfterFinish({ online }: { readonly online?: OnlinePlan | undefined }): boolean {
  return online?.deployAt !== undefined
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

/** The suffix that the first release gave to a change that asked for none. */
export const FORMER_SUFFIX: string = '_new'

/** Whether the old and the new application need different columns for this key, and so cannot share one name. */
export function needsOwnColumn({ effect, outgrowsHolders }: WantedKey): boolean {
  return effect === 'remapped' || outgrowsHolders === true
}

export interface OnlinePlanOptions extends PlanOptions {
  /** Lets the old and the new application run side by side. The new columns keep this ending for good. */
  readonly suffix?: string | undefined
}

export const DEFAULT_LOCK_TIMEOUT_MS: number = 100

/** How gently a change runs, in whole milliseconds. Each run may choose anew. */
export interface Pace {
  /** How long the application may queue behind one attempt to lock. By default 100. */
  readonly lockTimeoutMs?: number | undefined
  /** How long a batch should take. By default 20, or 100 where a batch locks no row. */
  readonly batchMs?: number | undefined
  /** Batches pause while a replica is further behind than this. */
  readonly maxLagMs?: number | undefined
  /** Sessions on the replicas, where the server itself cannot tell their lag. */
  readonly replicas?: readonly MigrationConnection[] | undefined
  /** Told why the change is waiting, every few seconds at most. */
  onWait?(reason: string): void
  /** Told how long the cut-over took, from asking for the locks that hold queries up to the server's reply. */
  onCutOver?(ms: number): void
  onBatch?(backfill: NonNullable<OnlineStatus['backfill']>): void
}
