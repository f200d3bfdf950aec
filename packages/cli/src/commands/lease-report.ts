import { KeywrightError } from '@keywright/core'
import { failureOf, type LeaseStatus, Ledger, runAsync, type Task } from '@keywright/sql/internal'
import { InvalidArgumentError } from 'commander'
import type { Database } from '../database/connect.js'
import { columns } from '../terminal/columns.js'
import type { Colors } from '../terminal/terminal.js'

/** Runs a task on the lease tables. Throws `NOT_SET_UP` if there are none. */
export async function withLedger<T>(database: Database, task: (ledger: Ledger) => Task<T>): Promise<T> {
  try {
    return await runAsync(task(new Ledger({ dialect: database.dialect, schema: undefined }, database)))
  } catch (cause) {
    if (failureOf(cause) !== 'missing-table') throw cause
    throw new KeywrightError(
      'NOT_SET_UP',
      `${database.description} lacks Keywright's tables. Run "keywright generate setup" and migrate.`,
      { cause },
    )
  }
}

export function wholeNumber(text: string): number {
  const digits = text.trim().replace(/[_,](?=\d{3})/g, '')
  if (!/^\d{1,15}$/.test(digits)) throw new InvalidArgumentError('Give a whole number.')
  return Number(digits)
}

export function leaseLines({ counters, nodes }: LeaseStatus, colors: Colors): string[] {
  const counterRows = counters.map(({ name, kind, next, left, usedShare, low }) => [
    name,
    kind,
    String(next),
    String(left ?? 'unknown'),
    typeof usedShare === 'number' ? `${(usedShare * 100).toFixed(1)}%${low ? ' LOW' : ''}` : '',
  ])
  const held = nodes
    .filter(({ aheadMs }) => aheadMs > 0)
    .map(({ layout, node, aheadMs }) => [layout, String(node), `${(aheadMs / 1000).toFixed(1)} s`])
  return [
    colors.bold('Counters'),
    ...(counters.length > 0
      ? columns([['name', 'kind', 'next', 'left', 'used'], ...counterRows])
      : ['  none']),
    colors.bold('Leased nodes'),
    ...(held.length > 0 ? columns([['layout', 'node', 'held for'], ...held]) : ['  none']),
  ]
}
