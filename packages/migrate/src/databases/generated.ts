import type { TableName } from '@keywright/sql/internal'
import type { Step } from '../changes/draft/step.js'
import type { StoredProgress } from '../journal-format.js'

/** How one database's generated migrations read and write the journal, with nothing but SQL. */
export interface Journalling {
  /** Whether a migration that does not create Keywright's tables can use the journal where it finds one. */
  readonly findsJournal: boolean
  /** Whether a migration that is cut off is left half made, so that `finish` needs its steps. */
  readonly resumes: boolean
  /** Whether SQL can pass over the change where it has run. If not, the migration stops there. */
  readonly skips: boolean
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
  readonly steps: readonly Step[]
  /** The index that the first of `steps` has in the entry's record. */
  readonly offset: number
  /** A query that finds a row if this database has had the change. */
  readonly hasRun: string
  /** A guard on `hasRun`. Its reason belongs in the migration even if its SQL does not. */
  readonly stopIfRun: Step
  readonly stopIfUnfinished: Step
  /** What verification counts: a query for each table's rows, and the two sides of each link. */
  readonly counts: {
    readonly rows: readonly string[]
    readonly links: readonly Record<'before' | 'after', string>[]
  }
  /** The statement that adds the entry. */
  insert(state: 'unfinished' | 'done', progress: StoredProgress): string
}
