import type { DialectName } from '@keywright/sql/internal'
import { type SQL, sql } from 'drizzle-orm'

/** What differs between databases in the statements that Keywright adds to Drizzle's. */
export interface WriteSyntax {
  /** Has a select wait for other writers, read their result and keep its rows until the transaction ends. */
  readonly lockRows: SQL | undefined
  /** Below the limit of the database's usual drivers. */
  readonly parametersPerStatement: number
  /** Set where a server drops the connection over a long statement. */
  readonly bytesPerStatement?: number
  /** Whether an upsert names the key that it expects to clash. */
  readonly namesConflict: boolean
  /** Whether `missed` can see what the statement before it did. */
  readonly countsLastWrite: boolean
  /** True if a write of the row that `found` selects has changed nothing, or is going to. */
  missed(found: SQL): SQL
  /** An expression that fails if `condition` holds, with `mark` in its message. */
  failIf(condition: SQL, mark: SQL): SQL
}

const postgres: WriteSyntax = {
  lockRows: sql` for update`,
  parametersPerStatement: 65_000,
  namesConflict: true,
  countsLastWrite: false,
  missed: (found) => sql`not exists ${found}`,
  failIf: (condition, mark) => sql`cast(case when ${condition} then ${mark} else '0' end as integer)`,
}

export const syntaxes: Readonly<Record<DialectName, WriteSyntax>> = {
  postgres,
  // No driver for MySQL has batches, which alone need the last three.
  mysql: { ...postgres, bytesPerStatement: 2 * 1024 * 1024, namesConflict: false },
  sqlite: {
    lockRows: undefined,
    parametersPerStatement: 32_000,
    namesConflict: true,
    countsLastWrite: true,
    missed: () => sql`changes() = 0`,
    failIf: (condition, mark) => sql`json_extract('{}', case when ${condition} then ${mark} else '$' end)`,
  },
}

/** A source of one row, for a select that reads no table. */
export const ONE_ROW: SQL = sql`(select 1 as one) as one`
