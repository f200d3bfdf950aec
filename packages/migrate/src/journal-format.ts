// The JSON in the journal, `keywright_changes`. Later releases have to read it, so this file imports nothing: no
// change to another type can change what is stored. A new field is optional, and any other change needs a new
// format and an upgrade in `run/read-record.ts`.
//
// Generated online migrations read four paths in SQL, so these can never move: `plan.online.id` and
// `plan.online.finishAt` in the record, and `step` and `online.aborting` in the progress.

/** It can rise without locking running applications out of Keywright's other tables. */
export const JOURNAL_FORMAT = 2

export type RunState = 'unfinished' | 'done' | 'aborted'

/** The column `record`. It is written before the first step, and never again. */
export interface StoredRecord {
  readonly format: typeof JOURNAL_FORMAT
  /** Equal for two runs of the same command. */
  readonly signature: string
  readonly plan: StoredPlan
  /** The views and the like that used the plan's tables before it, as in `view named`. */
  readonly dependents: readonly string[]
  /** The strategy that the primary keys of these tables get. A table is given as `name` or `schema.name`. */
  readonly strategy?: { readonly name: string; readonly tables: readonly string[] }
}

/** The column `progress`. */
export interface StoredProgress {
  /** All steps before this one are done. This one may be, in part or wholly. */
  step: number
  /** By step, where schema changes commit by themselves: its table's fingerprint from just before it. */
  readonly fingerprints: Record<number, string>
  /** The counts before a locking change, in the order of the plan's tables and links. */
  baseline?: { readonly rows: readonly number[]; readonly links: readonly LinkCount[] }
  online?: { readonly aborting?: boolean; readonly cursor?: BatchCursor; readonly backfill?: Backfill }
  /** The references of an online change under their final names, as both shapes had them at one moment. */
  linksAtCutOver?: { readonly link: StoredLink; readonly before: LinkCount; readonly after: LinkCount }[]
  /** Takes the place of the record's list, as an online change may have waited for days. */
  dependentsAtCutOver?: readonly string[]
  /** The planned columns, indexes and so on that the user dropped during that wait, as in `columns users.age`. */
  droppedAtCutOver?: readonly string[]
}

/** Where the batches of the current step stand. `file` changes when the table is rewritten. */
export type BatchCursor = Readonly<{ file: string; page: number; pages: number }>

/** Of all batched steps: the pages done, the pages known of, and the time taken. */
export type Backfill = Readonly<{ done: number; total: number; spentMs: number }>

/** How many values of a reference find their row, and how many do not. */
export interface LinkCount {
  readonly intact: number
  readonly broken: number
}

/** What it takes to run and verify a change, and to print it once the schema no longer shows where it started. */
export interface StoredPlan {
  readonly kind: string
  readonly title: string
  readonly steps: readonly StoredStep[]
  readonly tables: readonly StoredTableChange[]
  readonly links: readonly { readonly before: StoredLink; readonly after: StoredLink }[]
  readonly left?: readonly { readonly table: string; readonly column: string }[]
  readonly tree: readonly StoredTreeNode[]
  readonly suspects?: readonly { table: string; column: string; reason: string }[]
  readonly warnings: readonly string[]
  readonly notes: readonly string[]
  readonly online?: StoredOnlinePlan
}

export interface StoredOnlinePlan {
  readonly id: string
  readonly finishAt: number
  readonly searchPath: string
  readonly unrenamed: readonly StoredTableChange[]
  readonly formerNames: Readonly<Record<string, string>>
  readonly shadows: readonly { table: StoredName; column: string; name: string; keepsName: boolean }[]
  readonly abort: readonly (StoredStep & Required<Pick<StoredStep, 'phase' | 'action'>>)[]
  readonly migration: { readonly steps: readonly StoredStep[]; readonly down: readonly StoredStep[] }
}

export interface StoredStep {
  readonly kind: 'session' | 'guard' | 'schema' | 'data'
  readonly sql: readonly string[]
  readonly reason: string
  readonly lock: string
  readonly table?: StoredName
  readonly rewrites?: boolean
  readonly rows?: number
  readonly frozen?: boolean
  readonly repeatable?: boolean
  readonly undo?: readonly string[]
  /** Only online steps have the rest. */
  readonly phase?: 'expand' | 'backfill' | 'validate' | 'cut-over' | 'cleanup'
  readonly locks?: { mode: 'access exclusive' | 'share row exclusive'; tables: readonly string[] }
  readonly action?:
    | { kind: 'transaction' | 'drop-index' | 'verify' }
    | { kind: 'batches'; source: string; mutesTriggers: boolean }
    | { kind: 'index'; index: string }
    | { kind: 'cut-over'; restoreAt: number }
}

export interface StoredTableChange {
  readonly before: StoredTable
  readonly after: StoredTable
  readonly roles: Readonly<Record<string, 'key' | 'reference' | 'version'>>
}

/** What verification compares, and what the edits to an ORM's schema are made from. */
export interface StoredTable extends StoredName {
  readonly columns: readonly StoredColumn[]
  readonly primaryKey?: StoredKey
  readonly indexes: readonly (StoredKey & { unique: boolean; constraint: boolean; computed: boolean })[]
  readonly foreignKeys: readonly StoredForeignKey[]
  readonly checks: readonly { name?: string; definition: string }[]
  readonly triggers: readonly { name: string; definition: string }[]
}

export interface StoredLink {
  readonly table: StoredName
  readonly columns: readonly string[]
  readonly target: StoredName
  readonly targetColumns: readonly string[]
  readonly where?: { column: StoredColumn; value: string }
  readonly types?: { holder: StoredColumn; key: StoredColumn }
}

interface StoredName {
  readonly schema?: string
  readonly name: string
}

interface StoredColumn {
  readonly name: string
  readonly type: string
  readonly nullable: boolean
  readonly default?: string
  readonly collation?: string
  readonly generator?: { kind: 'auto-increment' | 'rowid' } | StoredSequence
}

interface StoredSequence {
  readonly kind: 'serial' | 'identity'
  readonly sequence: StoredName
  readonly always: boolean
  readonly owned: boolean
  readonly options: string
  readonly grants: readonly string[]
}

interface StoredKey {
  readonly name?: string
  readonly columns: readonly string[]
}

interface StoredForeignKey extends StoredKey {
  readonly target: StoredName
  readonly targetColumns: readonly string[]
  readonly onDelete: 'no action' | 'restrict' | 'cascade' | 'set null' | 'set default'
  readonly onUpdate: StoredForeignKey['onDelete']
  readonly options?: string
}

interface StoredTreeNode {
  readonly table: StoredName
  readonly columns: readonly string[]
  readonly declared: boolean
  readonly where?: string
  readonly children: readonly StoredTreeNode[]
}
