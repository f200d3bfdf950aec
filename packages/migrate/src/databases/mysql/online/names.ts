// The names of what an online change creates. All begin alike, and a database has one such change at a time.
import { WORK } from '../../online.js'
import { literal } from '../syntax.js'

/** Numbers by name: the `stage`, the heartbeat that replicas show, where each work map's keys start, and the user's `accepted`. */
export const STATE: string = `${WORK}_state`

/** One row for each copy, which tells its stand-in triggers what to do. The cut-over swaps `NEXT_SWITCHES` in. */
export const SWITCHES: string = `${WORK}_switches`
export const NEXT_SWITCHES: string = `${WORK}_switches_next`

/** What `SWITCHES` is called after the cut-over. That it exists proves the swap, whatever the journal says. */
export const SWAPPED: string = `${WORK}_swapped`

/** What the triggers on the application's tables do. Each writer holds a shared lock on this value until it commits. */
export const STAGE = {
  /** Nothing: the change is being taken back. */
  off: -1,
  /** They log the key of each row that changes. */
  logging: 0,
  /** They write to the copies. Cascades from outside the family are still logged, as no foreign key passes them on yet. */
  linking: 1,
  /** They write to the copies, whose foreign keys repeat every cascade. */
  mirroring: 2,
} as const

export function workName(what: string, ...numbers: readonly number[]): string {
  return [WORK, what, ...numbers].join('_')
}

export function stateOf(name: string, lock = ''): string {
  return `(select amount from ${STATE} where name = ${literal(name)}${lock})`
}

export function setState(name: string, amount: string | number): string {
  return `replace into ${STATE} (name, amount) values (${literal(name)}, ${amount})`
}

/** A condition on a column of names: this one was made by an online change. */
export function isWorkName(column: string): string {
  return `instr(${column}, '${WORK}_') = 1`
}
