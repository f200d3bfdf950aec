// The JSON in the journal, `keywright_changes`. Later releases have to read it, so this file imports nothing: no
// change to another type can change what is stored. A new field is optional, and any other change needs a new
// format and an upgrade in `run/read-record.ts`.
//
// Generated online migrations read five paths in SQL, so these can never move: `id`, `finishAt` and `deployAt` of
// `plan.online` in the record, and `step` and `online.aborting` in the progress. Other generated migrations search
// the record's text for `marks`, `signature` and `shapes`, so those come first, without spaces.

/** It can rise without locking running applications out of Keywright's other tables. */
export const JOURNAL_FORMAT = 2

/**
 * On MySQL the record and the baseline of an unfinished entry lie in another row, whose id is the negative of its own.
 * This is that row's state, and stands in for both in the entry: `{"format":2,"aside":true}` and `"baseline":"aside"`.
 */
export const ASIDE = 'aside'

export type RunState = 'unfinished' | 'done' | 'aborted'

/** The column `record`. It is written before the first step. After that, only a way back empties its `marks`. */
export interface StoredRecord {
  readonly format: typeof JOURNAL_FORMAT
  /** A digest for each table whose keys are replaced, of the table and of how that is done. */
  readonly marks?: readonly string[]
  /** Equal for two runs of the same command. */
  readonly signature: string
  /** A digest of the tables' columns and triggers, before and after. */
  readonly shapes?: string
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
  /** By step, where schema changes commit by themselves: its table's fingerprint from just before it, or `unknown`. */
  readonly fingerprints: Record<number, string>
  /** The counts before a locking change, in the order of the plan's tables and links. */
  baseline?: { readonly rows: readonly number[]; readonly links: readonly LinkCount[] }
  /** Set once the result has been verified, before writers are let in again. Counts prove nothing after that. */
  verified?: boolean
  online?: {
    readonly aborting?: boolean
    readonly cursor?: BatchCursor
    /** Where a table is walked along its key: the last key that is done, each column as SQL. */
    readonly after?: readonly string[]
    readonly backfill?: Backfill
  }
  /** The references of an online change under their final names, as both shapes had them at one moment. */
  linksAtCutOver?: { readonly link: StoredLink; readonly before: LinkCount; readonly after: LinkCount }[]
  /** Takes the place of the record's list, as an online change may have waited for days. */
  dependentsAtCutOver?: readonly string[]
  /** The planned columns, indexes and so on that the user dropped during that wait, as in `columns users.age`. */
  droppedAtCutOver?: readonly string[]
}

/**
 * Where the batches of the current step stand. `file` changes when the table is rewritten. `walked` has the files of
 * the partitions that are done.
 */
export type BatchCursor = Readonly<{ file: string; page: number; pages: number; walked?: readonly string[] }>

/** Of all batched steps: the pages or rows done, those known of, and the time taken. */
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

/** What a plan for `--online` holds besides its steps. */
export interface StoredOnlinePlan {
  /** Tells a generated migration whether this is the change that it holds. */
  readonly id: string
  /** The schemas in which the SQL's unqualified names are found, as SQL. */
  readonly searchPath: string
  /** The index of the first step that `finish` runs. */
  readonly finishAt: number
  /** The index of the step after the cut-over, if the new application cannot run before that. */
  readonly deployAt?: number
  /** The tables as they would be if every column kept its name. */
  readonly unrenamed: readonly StoredTableChange[]
  /** By `table.name`: what the columns, indexes and constraints that get new names were called. */
  readonly formerNames: Readonly<Record<string, string>>
  /** The new columns, each kept in step with `column`. Unless it `keepsName`, it takes that column's at the cut-over. */
  readonly shadows: readonly { table: StoredName; column: string; name: string; keepsName: boolean }[]
  /**
   * Where whole tables are swapped: each one with its `copy`, and those whose cascades reach them. `definition` is a
   * digest of it as it was planned, and `storage` a number that `truncate` changes. The swap renames the table to
   * `retired.name`, and leaves the digest `retired.shape` as it is.
   */
  readonly copies?: readonly {
    table: StoredName
    copy?: string
    definition: string
    storage?: string
    retired?: { name: string; shape: string }
  }[]
  /** Where the cut-over cannot commit with its note: a table that exists only from then on. */
  readonly cutOverMark?: string
  /** They take back any number of the steps before the cut-over. The first is followed by the `undo` of those that ran. */
  readonly abort: readonly StoredOnlineStep[]
  /** For an ORM's history: the whole change at once, unless it was made online. */
  readonly migration: {
    readonly steps: readonly StoredStep[]
    readonly down: readonly StoredStep[]
    readonly hasRun?: string
  }
}

/** `Step` says what the fields mean. */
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
  readonly stage?:
    | 'create-tables'
    | 'grant'
    | 'check'
    | 'stop-writes'
    | 'new-keys'
    | 'new-values'
    | 'record'
    | 'change'
    | 'links'
    | 'tidy'
  readonly stops?: readonly StoredName[]
  /** Only online steps have the rest, but for `locks`. */
  readonly phase?: 'expand' | 'backfill' | 'validate' | 'cut-over' | 'cleanup'
  /** The locks that would hold the application up, with the tables as SQL. They are taken first, under one timeout. */
  readonly locks?: { mode: 'access exclusive' | 'share row exclusive'; tables: readonly string[] }
  /** The partition that it works on, as SQL. The step is passed over once that is dropped or detached. */
  readonly partition?: string
  readonly action?: /** The statements commit together, and with their note in the journal. */
    | { readonly kind: 'transaction' }
    /** The statement ends in a condition on the rows `t` of `source`, and runs for one range of pages after another, in each partition. */
    | { readonly kind: 'batches'; readonly source: string; readonly mutesTriggers: boolean }
    /** The statement builds this index concurrently. */
    | { readonly kind: 'index'; readonly index: string }
    /**
     * A transaction, before which each `statement` that `pending` selects is run until there is none. With an `index`
     * it builds that one concurrently, and with `locked` it stops the writes to that partition and to `target`.
     */
    | { readonly kind: 'partitions'; readonly pending: string; readonly target?: string }
    /** The statement drops an index concurrently. */
    | { readonly kind: 'drop-index' }
    /** The statement counts rows whose two shapes differ. */
    | { readonly kind: 'verify' }
    /**
     * A transaction. Queries go on until the statement at `lockAt`. Views and the like are set aside then, and
     * restored before the one at `restoreAt`. Or it is one statement that swaps tables, and needs `tables` to itself.
     */
    | {
        readonly kind: 'cut-over'
        readonly restoreAt?: number
        readonly lockAt?: number
        readonly tables?: readonly StoredName[]
      }
    /** Each part has the next so many statements. They run if `needed` holds, and need `tables` to themselves. */
    | {
        readonly kind: 'exclusive'
        readonly parts: readonly { tables: readonly StoredName[]; needed: string; statements: number }[]
      }
    /**
     * The statement ends in a condition on the rows `t` of `source`, and runs for one range of `key` after another.
     * `literal` spells a column's value as SQL. `evict` takes the rows that have changed since out of the copy.
     * `indexes` may run before the rows are copied, and run again as a later step.
     */
    | {
        readonly kind: 'ranges'
        readonly source: string
        readonly key: readonly { column: string; literal: string }[]
        readonly evict?: string
        readonly indexes?: readonly string[]
      }
    /** `take` fills a batch from a log, and the next so many statements replay it. Then the triggers move to `stage`. */
    | {
        readonly kind: 'replay'
        readonly logs: readonly { take: string; evict: string; statements: number }[]
        readonly stage?: number
      }
    /** It waits until the transactions that are open have ended. */
    | { readonly kind: 'snapshots' }
    /** It checks that the tables in the plan's `copies` are as they were. In the cleanup, those are the retired ones. */
    | { readonly kind: 'unchanged' }
}

export type StoredOnlineStep = StoredStep & Required<Pick<StoredStep, 'phase' | 'action'>>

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
