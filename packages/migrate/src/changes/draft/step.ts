import type { TableName } from '@keywright/sql/internal'
import type { StoredStep } from '../../journal-format.js'

/** What a run of steps in a locking change is for. A plan is printed by these. */
export type Stage = NonNullable<StoredStep['stage']>

export interface Step {
  /** Statements without a closing semicolon. A trigger's or a function's body may hold some. */
  readonly sql: readonly string[]
  readonly reason: string
  /** The strongest lock that it takes, in the database's own words, or `none`. */
  readonly lock: string
  /** A `session` step changes only the connection, and a `data` step only rows. A `guard` changes nothing. */
  readonly kind: 'session' | 'guard' | 'schema' | 'data'
  readonly stage?: Stage
  readonly table?: TableName | undefined
  /** The tables that it keeps the application out of, until the change ends. */
  readonly stops?: readonly TableName[]
  /** Whether it writes every row of `table`. */
  readonly rewrites?: boolean
  /** How many those are: an estimate from `planChange`, and a count from `prepareChange`. */
  readonly rows?: number | undefined
  /** On a guard that can run before any other step: a query for the rows that would stop it. */
  readonly offenders?: { readonly query: string; readonly problem: string } | undefined
  /** Whether other writers are locked out of the plan's tables while it runs. */
  readonly frozen?: boolean
  /** MySQL: whether a `schema` step may run twice. One that may not is a single `alter table`. */
  readonly repeatable?: boolean
  /** MySQL: what takes the step back. A run can be aborted until it reaches a change without this. Online: see `OnlinePlan.abort`. */
  readonly undo?: readonly string[]
}

/** Gives the stage to those of the steps that have none. */
export function inStage(stage: Stage, steps: readonly Step[]): Step[] {
  return steps.map((step) => ({ ...step, stage: step.stage ?? stage }))
}

/** The index of the step before which rows and links are counted: writers are locked out, and nothing has changed. */
export function countedAt(steps: readonly Pick<Step, 'kind' | 'frozen'>[]): number {
  return steps.findIndex(({ kind, frozen }) => frozen && kind !== 'guard')
}
