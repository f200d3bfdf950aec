import type { KeyValue } from '@keywright/core'
import { processWide } from '@keywright/core/internal'
import type { Column, Table } from 'drizzle-orm'

/** An open handle's keys for one column. */
export interface Supply {
  /** Equal for handles on the same database. */
  readonly database: unknown
  /** The driver's client: two handles on one client are on one database. */
  readonly client: unknown
  readonly next: () => KeyValue
}

/** The open handles of one column. */
export interface Supplies {
  /** Oldest first. */
  readonly open: Set<Supply>
  /** Where the column's default draws, if that is clear. Chosen when a handle opens or closes. */
  next: Supply['next'] | undefined
}

interface SharedState {
  readonly supplies: WeakMap<Column, Supplies>
  /** The table, while Drizzle builds the SQL of a write whose version Keywright checks. */
  checkedWrite: Table | undefined
  /** Set when a column is given a key that is not in its canonical spelling. */
  sawOtherSpelling: boolean
}

let state: SharedState | undefined

/** One for the process, because a schema and its handle may come from two copies of this package. */
export function sharedState(): SharedState {
  state ??= processWide<SharedState>('drizzle.state.2', {
    supplies: new WeakMap(),
    checkedWrite: undefined,
    sawOtherSpelling: false,
  })
  return state
}

/** Lets `table` be written during the synchronous part of `work`, which is when Drizzle builds a statement. */
export function whileChecked<T>(table: Table, work: () => T): T {
  const state = sharedState()
  const before = state.checkedWrite
  state.checkedWrite = table
  try {
    return work()
  } finally {
    state.checkedWrite = before
  }
}
