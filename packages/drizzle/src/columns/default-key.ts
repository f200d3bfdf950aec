import { type KeyValue, KeywrightError, type Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { Column } from 'drizzle-orm'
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

/** The column's `$defaultFn`. It serves a database that `keywright()` has not seen; others ask their handle. */
export function defaultKey(column: Column, strategy: Strategy, where: string): () => KeyValue {
  if (definitionOf(strategy).source.kind === 'derived') {
    return () => {
      throw new KeywrightError(
        'NOT_CONNECTED',
        `${where} is derived from its row, and Keywright is not running on this db. Call keywright(db, { schema }) before inserting.`,
      )
    }
  }
  return isLeased(strategy) ? leasedKeys(suppliesOf(column), where) : (): KeyValue => strategy.next()
}

function leasedKeys(supplies: Supplies, where: string): () => KeyValue {
  const refuse = (): never => {
    throw new KeywrightError(
      'NOT_CONNECTED',
      supplies.open.size > 0
        ? `${where} is served by Keywright on several databases, but not on the db of this insert. Call keywright(db, { schema }) for it too.`
        : `${where} leases its keys, but Keywright is not running for its table. Call await keywright(db, { schema }) with this table before inserting.`,
    )
  }
  return () => (supplies.next ?? refuse)()
}
