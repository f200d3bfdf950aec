// The key map `rekey:<table>` is written while the change runs, as the new application resolves old keys from its start.

import { REKEY_PREFIX } from '@keywright/sql/internal'
import { label } from '../../../catalog/lookup.js'
import { MAPS } from '../../../changes/draft/own-tables.js'
import type { OnlineStep } from '../../online.js'
import { syntax } from '../syntax.js'
import type { WorkMap } from './shape.js'
import { transaction } from './step.js'

/** Keys compared as text have no index, and the statistics may still show an empty map. */
export const HASH_JOINS = 'set local enable_nestloop = off'

function mapName({ root }: WorkMap): string {
  return REKEY_PREFIX + label(root.table)
}

function text(value: string): string {
  return `(${value}::text collate "C")`
}

/** Whether the mapping `k` is one that this change wrote from the work table. */
function isOurs({ workTable }: WorkMap): string {
  return `exists (select from ${workTable} as o where ${text('o.key_1')} = k.external_id and ${text('o.new_key')} = k.internal_key)`
}

/** Ends in a `where` clause. Only the rows whose two keys differ are recorded. */
function insertion(map: WorkMap, old: string, key: string, from: string): string {
  return `insert into ${MAPS} (map, external_id, internal_key, origin)
select ${syntax.literal(mapName(map))}, ${text(old)}, ${text(key)}, 1${from} where ${text(old)} <> ${text(key)}`
}

export function recordOldKey(map: WorkMap, old: string, key: string): string {
  return `${insertion(map, old, key, '')} on conflict do nothing`
}

export function copyOldKeys(map: WorkMap): OnlineStep {
  const known = `select from ${MAPS} as k where k.map = ${syntax.literal(mapName(map))} and k.external_id = ${text('t.key_1')}`
  // `offset 0` keeps this a look-up for each row, however stale the statistics of the growing table are.
  const sql = `${insertion(map, 't.key_1', 't.new_key', ` from ${map.workTable} as t`)} and not exists (${known} offset 0)`
  const reason = `Keeps the old keys of ${label(map.root.table)} in the key map ${mapName(map)}.`
  return {
    ...transaction('backfill', reason, [sql], 'row locks'),
    action: { kind: 'batches', source: map.workTable, mutesTriggers: false },
  }
}

/** Leads the keys of earlier re-keys on to the new ones. `origin` is negative on the way, so that no two meet. */
export function redirectOldKeys(map: WorkMap): OnlineStep {
  const own = `k.map = ${syntax.literal(mapName(map))}`
  const leads = `${text('w.key_1')} = k.internal_key`
  const sql = [
    HASH_JOINS,
    `delete from ${MAPS} as k where ${own} and not ${isOurs(map)} and not exists (select from ${map.workTable} as w where ${leads})`,
    `update ${MAPS} as k set origin = -(origin + 1), internal_key = ${text('w.new_key')}
from ${map.workTable} as w where ${own} and ${leads} and not ${isOurs(map)}`,
    `update ${MAPS} as k set origin = -origin where ${own} and origin < 0`,
  ]
  const reason = `Points the keys of earlier re-keys in ${mapName(map)} at the new ones.`
  return transaction('cleanup', reason, sql, 'row locks')
}

export function forgetOldKeys(map: WorkMap): string {
  return `delete from ${MAPS} as k where k.map = ${syntax.literal(mapName(map))} and ${isOurs(map)}`
}
