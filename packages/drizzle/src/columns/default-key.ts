import { type KeyValue, KeywrightError, type Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { type Column, type SQL, sql } from 'drizzle-orm'
import { type Supplies, type Supply, sharedState } from '../shared-state.js'

/** Whether a strategy's keys come out of a handle's stock. */
export function isLeased(strategy: Strategy): boolean {
  return !['local', 'fixed-node', 'derived', 'database'].includes(definitionOf(strategy).source.kind)
}

/** Lets a column's default draw on a handle, until the returned function is called. */
export function supply(column: Column, keys: Supply): () => void {
  const supplies = suppliesOf(column)
  supplies.open.add(keys)
  supplies.next = chosen(supplies.open)
  return () => {
    supplies.open.delete(keys)
    supplies.next = chosen(supplies.open)
  }
}

function suppliesOf(column: Column): Supplies {
  const { supplies } = sharedState()
  const own = supplies.get(column) ?? { open: new Set(), next: undefined }
  supplies.set(column, own)
  return own
}

/** The newest handle's keys, if all are on one database. */
function chosen(open: ReadonlySet<Supply>): Supplies['next'] {
  let newest: Supply | undefined
  for (const each of open) {
    if (newest && newest.database !== each.database && newest.client !== each.client) return undefined
    newest = each
  }
  return newest?.next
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
  const next = isLeased(strategy) ? leasedKeys(suppliesOf(column), where) : (): KeyValue => strategy.next()
  const state = sharedState()
  return () => (state.preparing ? keyOnEachRun(column, next) : next())
}

function leasedKeys(supplies: Supplies, where: string): () => KeyValue {
  const refuse = (): never => {
    throw new KeywrightError(
      'NOT_CONNECTED',
      supplies.open.size > 0
        ? `${where} has open handles on several databases, and a Drizzle default cannot tell which one an insert is for. Insert the rows that kw.withKeys returns, or close the other handles.`
        : `${where} leases its keys, but its table has no open handle. Call await keywright(db, { schema }) with this table before inserting.`,
    )
  }
  return () => (supplies.next ?? refuse)()
}

/**
 * A parameter that makes a key whenever the statement runs. Drizzle encodes a placeholder on each run, and
 * wants its name among the caller's values: every object has a `constructor`.
 */
function keyOnEachRun(column: Column, next: () => KeyValue): SQL {
  const encoder = { mapToDriverValue: (): unknown => column.mapToDriverValue(next()) }
  return sql`${sql.param(sql.placeholder('constructor'), encoder)}`
}
