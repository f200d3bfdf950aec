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
  /** Set while Drizzle builds the SQL of a prepared insert. */
  preparing: boolean
}

let state: SharedState | undefined

/** One for the process, because a schema and its handle may come from two copies of this package. */
export function sharedState(): SharedState {
  state ??= processWide<SharedState>('drizzle.state.1', {
    supplies: new WeakMap(),
    checkedWrite: undefined,
    preparing: false,
  })
  return state
}

/** Raises a flag for the synchronous part of `work`, which is when Drizzle builds a statement. */
export function flagged<T, Flag extends 'checkedWrite' | 'preparing'>(
  flag: Flag,
  value: SharedState[Flag],
  work: () => T,
): T {
  const state = sharedState()
  const before = state[flag]
  state[flag] = value
  try {
    return work()
  } finally {
    state[flag] = before
  }
}
