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
  const held = runsOf(nodes.filter(({ aheadMs }) => aheadMs > 0)).map(({ layout, node, last, aheadMs }) => [
    layout,
    node === last ? String(node) : `${node} to ${last}`,
    `${(aheadMs / 1000).toFixed(1)} s`,
  ])
  return [
    colors.bold('Counters'),
    ...(counters.length > 0
      ? columns([['name', 'kind', 'next', 'left', 'used'], ...counterRows])
      : ['  none']),
    colors.bold('Leased nodes'),
    ...(held.length > 0 ? columns([['layout', 'node', 'held for'], ...held]) : ['  none']),
  ]
}

type NodeRun = LeaseStatus['nodes'][number] & { last: number }

/** Joins neighbours that are held equally long, as hundreds are after `advance`. */
function runsOf(nodes: LeaseStatus['nodes']): NodeRun[] {
  const runs: NodeRun[] = []
  for (const each of nodes) {
    const run = runs.at(-1)
    const isAlike = run?.layout === each.layout && run.reservedUntil === each.reservedUntil
    if (isAlike && run.last + 1 === each.node) run.last = each.node
    else runs.push({ ...each, last: each.node })
  }
  return runs
}
