import type { TableName } from '@keywright/sql/internal'
import type { Generators } from './generators.js'
import type { OwnTriggers } from './own-triggers.js'

/** What a server can do, and what it insists on. Code outside `databases/` asks these, and never which database it is. */
export interface Capabilities {
  readonly generators: Generators
  readonly ownTriggers: OwnTriggers
  /** Whether every integer column has 64 bits, whatever its type is called. */
  readonly integersHave64Bits: boolean
  /** Where policies can hide rows: a query for those of these tables in which they do, for the connected role. */
  hiddenRows?(tables: readonly TableName[]): string
}
