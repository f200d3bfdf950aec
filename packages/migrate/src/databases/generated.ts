import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import type { TableChange } from '../changes/draft/draft.js'
import type { Step } from '../changes/draft/step.js'
import type { StoredProgress } from '../journal-format.js'

/** How one database's generated migrations read and write the journal, with nothing but SQL. */
export interface Journalling {
  /** Whether a migration that is cut off is left half made, so that `finish` needs its steps. */
  readonly resumes: boolean
  /** Whether SQL can end the migration where the change has run. If not, a migration that is code does so itself. */
  readonly returnsEarly: boolean
  /** A condition: the table has this column. */
  hasColumn(table: TableName, column: ColumnTest): string
  /** The steps that take the place of `migration.steps`. */
  up(migration: JournalledMigration): Step[]
  /** The step that runs `forget`, where there may be no journal. */
  forgetIfFound?(forget: Step): Step
  /** `steps` under the settings that they need. The locks of `locking` are taken first, in attempts of `lockTimeoutMs`. */
  timed?(steps: readonly Step[], locking: readonly Step[] | undefined, lockTimeoutMs: number): Step[]
}

export interface ColumnTest {
  readonly name: string
  readonly type?: string | undefined
  /** Asks for one that the database fills in, by a generator or a default. */
  readonly filled?: boolean | undefined
}

/** What a database needs to write a change as a migration. Keywright's tables have been set up by then, if at all. */
export interface JournalledMigration {
  readonly catalog: Catalog
  readonly tables: readonly TableChange[]
  readonly steps: readonly Step[]
  /** The index that the first of `steps` has in the entry's record. */
  readonly offset: number
  /** Whether the migration has created the journal. If not, there may be none. */
  readonly isSetUp: boolean
  /** A query that finds a row if this database has had the change. */
  readonly hasRun: string
  /** The guard for a change that has run and cannot be passed over. Its reason belongs in every migration. */
  stopIfRun(condition: string): Step
  /** The guards on the journal that a change which is due must pass. */
  readonly journalChecks: readonly Step[]
  /** What verification counts: a query for each table's rows, and the two sides of each link. */
  readonly counts: {
    readonly rows: readonly string[]
    readonly links: readonly Record<'before' | 'after', string>[]
  }
  /** The statement that adds the entry. */
  insert(state: 'unfinished' | 'done', progress: StoredProgress): string
}
