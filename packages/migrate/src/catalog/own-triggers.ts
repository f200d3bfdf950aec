import type { Check, Table, Trigger } from './model.js'

/** The range in which a row's first version lies if its key can come again. The adapters draw from the same. */
export const FIRST_VERSIONS = { lowest: 2 ** 20, end: 2 ** 30 } as const

/** The triggers that Keywright leaves on a user's table. Each takes the name of a column, and its own. */
export interface OwnTriggers {
  /** Sets a row's version to one more than it was, at each update. */
  raiseVersion(table: Table, column: string, name: string): Trigger
  /** Gives a row that is inserted at version 1 a random one of `FIRST_VERSIONS`. */
  startVersion(table: Table, column: string, name: string): Trigger
  /** Fails an insert that leaves the column out. `undefined` where the database does so by itself. */
  requireKey(table: Table, column: string, name: string): Trigger | undefined
  /** The same as a constraint, for an account that may not create triggers. */
  requireKeyByCheck?(column: string, name: string): Check
  /** Whether a trigger can change its row only by a second update, which fires the update triggers. */
  readonly writeByUpdate: boolean
  /** Whether a foreign key's action, such as `on delete set null`, fires them. */
  readonly firedByCascades: boolean
}

export function missingKeyMessage(table: Table, column: string): string {
  return `Keywright: ${table.name}.${column} has no default, and this insert gives no key`
}
