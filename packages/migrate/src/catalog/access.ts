import type { TableName } from '@keywright/sql/internal'

/** Who may use Keywright's own tables, on a server that has roles. */
export interface OwnTableAccess {
  /** Gives an application's role what it needs of the tables. */
  grant(role: string): string[]
  /** Absent where a grant cannot be taken back for one table, or cannot hide rows. */
  readonly privacy?: Privacy
  /** Where rows cannot be hidden: selects, as `account`, whoever may read the key maps but not `table`. */
  oldKeyReaders?(table: TableName): string
}

export interface Privacy {
  /** Takes from each role what it must not have. `rekeyed` are tables whose old keys are about to be recorded. */
  close(rekeyed: readonly TableName[]): string
  /** These select a clause, as `found`, on each thing that `close` would mend. The second reads the key maps. */
  readonly exposedTables: string
  readonly exposedOldKeys: string
}

/** A comment in the statement of `close`, by which a migration that has it is known. */
export const CLOSES_TABLES: string = 'Keeps the keywright tables private.'
