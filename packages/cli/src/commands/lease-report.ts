import type { LeaseStatus } from '@keywright/sql/internal'
import { columns } from '../terminal/columns.js'
import type { Colors } from '../terminal/terminal.js'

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
