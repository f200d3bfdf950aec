import { type KeyValue, KeywrightError, type Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { type Column, type SQL, sql } from 'drizzle-orm'
import { type Supply, sharedState } from '../shared-state.js'

/** Whether a strategy's keys come out of a handle's stock. */
export function isLeased(strategy: Strategy): boolean {
  return !['local', 'fixed-node', 'derived', 'database'].includes(definitionOf(strategy).source.kind)
}

/** Lets a column's default draw on a handle, until the returned function is called. */
export function supply(column: Column, keys: Supply): () => void {
  const { supplies } = sharedState()
  const open = supplies.get(column) ?? new Set()
  supplies.set(column, open.add(keys))
  return () => open.delete(keys)
}

/** The column's `$defaultFn`. */
export function defaultKey(column: Column, strategy: Strategy, where: string): () => KeyValue | SQL {
  if (definitionOf(strategy).source.kind === 'derived') {
    return () => {
      throw new KeywrightError(
        'UNSUPPORTED',
        `${where} is derived from the row, which a Drizzle default cannot see. Insert the rows that kw.withKeys returns, or use kw.put.`,
      )
    }
  }
  const next = isLeased(strategy) ? (): KeyValue => leasedKey(column, where) : (): KeyValue => strategy.next()
  const state = sharedState()
  return () => (state.preparing ? keyOnEachRun(column, next) : next())
}

function leasedKey(column: Column, where: string): KeyValue {
  let newest: Supply | undefined
  for (const open of sharedState().supplies.get(column) ?? []) {
    if (newest && newest.database !== open.database && newest.client !== open.client) {
      throw new KeywrightError(
        'NOT_CONNECTED',
        `${where} has open handles on several databases, and a Drizzle default cannot tell which one an insert is for. Insert the rows that kw.withKeys returns, or close the other handles.`,
      )
    }
    newest = open
  }
  if (newest) return newest.next()
  throw new KeywrightError(
    'NOT_CONNECTED',
    `${where} leases its keys, but its table has no open handle. Call await keywright(db, { schema }) with this table before inserting.`,
  )
}

/**
 * A parameter that makes a key whenever the statement runs. Drizzle encodes a placeholder on each run, and
 * wants its name among the caller's values: every object has a `constructor`.
 */
function keyOnEachRun(column: Column, next: () => KeyValue): SQL {
  const encoder = { mapToDriverValue: (): unknown => column.mapToDriverValue(next()) }
  return sql`${sql.param(sql.placeholder('constructor'), encoder)}`
}
