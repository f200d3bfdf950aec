import { label } from './lookup.js'
import type { Table, TableObstacle } from './model.js'

const PREDICATES: Record<TableObstacle['kind'], string> = {
  partitioned: 'is partitioned',
  'foreign-child': 'has a foreign table as a partition or a child, whose rows are on another server',
  detaching: 'is being detached. Complete that with "alter table ... detach partition ... finalize"',
  typed: 'is a typed table',
  'system-versioned': 'is system-versioned',
}

/** A sentence on why a table's rows cannot be rewritten, or none if they can. */
export function describeObstacle(table: Table): string[] {
  return table.obstacle ? [`The table ${label(table)} ${PREDICATES[table.obstacle.kind]}.`] : []
}
