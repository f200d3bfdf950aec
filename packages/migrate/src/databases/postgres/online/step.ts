import type { TableName } from '@keywright/sql/internal'
import { fitName } from '../../../catalog/standard-sql.js'
import { type Locks, type OnlineStep, WORK } from '../../online.js'
import { alter, beside, dollarQuoted, syntax } from '../syntax.js'
import type { Facts } from './facts.js'

/** Begins the name of what the cut-over has put out of use, and the cleanup drops. */
export const RETIRED: string = `${WORK}_old_`

export function retired(name: string): string {
  return fitName(RETIRED + name)
}

export const DROP_WORK: string = `drop schema if exists ${WORK} cascade`

export function locking(mode: Locks['mode'], tables: readonly TableName[]): Locks {
  return { mode, tables: [...new Set(tables.map(syntax.table))] }
}

/** A step of one transaction. `lock` is either the locks to take first, or the name of one that blocks no query. */
export function transaction(
  phase: OnlineStep['phase'],
  reason: string,
  sql: readonly string[],
  lock: Locks | 'none' | 'share update exclusive' | 'row locks',
): OnlineStep {
  const locks = typeof lock === 'string' ? { lock } : { lock: `${lock.mode}, briefly`, locks: lock }
  return { phase, action: { kind: 'transaction' }, kind: 'schema', reason, sql, ...locks }
}

export function renaming(
  kind: 'column' | 'constraint' | 'index',
  table: TableName,
  from: string,
  to: string,
): string {
  if (kind === 'index') return `alter index ${beside(table, from)} rename to ${syntax.quote(to)}`
  return alter(table, `rename ${kind} ${syntax.quote(from)} to ${syntax.quote(to)}`)
}

/**
 * A function that runs as the one who migrates, so that the application's roles need no new grants, and
 * that finds the same tables whatever the caller's `search_path` is.
 */
export function routine(facts: Facts, head: string, returns: string, body: string, settings = ''): string {
  return `create or replace function ${head} returns ${returns} language plpgsql security definer
set search_path = pg_catalog, ${facts.searchPath}, pg_temp${settings} as ${dollarQuoted(`\n${body}\n`)}`
}
