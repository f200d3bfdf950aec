// Keywright names its records after tables: the counter `Invoice.id`, the key map `rekey:Invoice`. A MySQL server may
// ignore the case of table names, and show them in lower case. A migration then writes `invoice.id`, while the
// application writes `Invoice.id`. Neither spelling can be given up, as running programs use them. So readers
// accept both, and the server that runs the SQL decides whether they are the same.
import { join, type Statement, sql } from '../statement.js'
import type { Dialect } from './dialect.js'

/** The condition that a stored name is one of `names`, in any spelling. An index serves it only where case matters. */
export function isAnySpelling(dialect: Dialect, stored: Statement, names: readonly string[]): Statement {
  const { bytes, tableCase } = dialect
  const given = join(names.map(bytes))
  const exact = names.length === 1 ? sql`${stored} = ${given}` : sql`${stored} in (${given})`
  if (!tableCase) return exact
  const lowered = join(names.map((name) => bytes(name.toLowerCase())))
  return sql`(${exact} or ${tableCase.isIgnored} and ${tableCase.lower(stored)} in (${lowered}))`
}

/** The condition that a stored name is `name`, as given or as the server shows it. An index always serves it. */
export function isGivenOrShown(dialect: Dialect, stored: Statement, name: string): Statement {
  const { bytes, tableCase } = dialect
  const lower = name.toLowerCase()
  if (!tableCase || lower === name) return sql`${stored} = ${bytes(name)}`
  return sql`${stored} in (${bytes(name)}, if(${tableCase.isIgnored}, ${bytes(lower)}, ${bytes(name)}))`
}
