// `key-map` replaces a table's ids, and may merge several into one. Earlier key maps of the table follow that.
import { label } from '../../catalog/lookup.js'
import type { Column, Table } from '../../catalog/model.js'
import type { Draft } from '../draft/draft.js'
import { guard } from '../draft/guards.js'
import { recordStep } from '../draft/own-tables.js'
import { keyColumns, workColumn } from '../draft/work-tables.js'
import { MAPS } from '../keys/map-ids.js'
import { NEW_KEY } from '../keys/new-keys.js'
import type { AnyRequest } from '../request.js'
import { moveRecords, recordOf } from '../user-maps/records.js'
import { isMappable, userMapsOf } from '../user-maps/user-maps.js'

interface Merge {
  readonly table: Table
  readonly oldId: Column | undefined
  readonly external: Column
  /** The column of the new keys. */
  readonly id: Column
  /** A `from` clause with each row as `t`, and its new key in `m`. */
  readonly joined: string
}

export function followMergedKeys(draft: Draft, request: AnyRequest, merge: Merge): void {
  const { syntax, up } = draft
  const { table, oldId, external, id, joined } = merge
  const replaced = [...new Set([oldId ?? external, external])].map((column) => ({ table, column }))
  const keys = replaced.filter(isMappable).map((place) => ({ ...place, holders: [place] }))
  for (const maps of userMapsOf(draft.catalog, request, keys)) {
    const { column } = maps.key
    const old = `t.${syntax.quote(column.name)}`
    const mapped = `select ${maps.keyOf('k')} from ${MAPS} as k where ${maps.follows('k')}`
    const externalId = syntax.toText(`t.${syntax.quote(external.name)}`, external)
    up.guards.push(
      guard(
        syntax,
        `Checks that each mapped ${label(table, column.name)} gets one new key.`,
        `a key map holds a ${label(table, column.name)} that no row has or that several external ids share. Delete those mappings or add --leave map:<name>.`,
        `select 1 from (${maps.rowless()}) as rowless
union all select 1 from ${syntax.table(table)} as t where ${old} in (${mapped}) group by ${old} having count(distinct ${externalId}) > 1`,
      ),
    )
    const lookup = up.addLookup({
      keys: keyColumns([column]),
      fields: [workColumn(NEW_KEY, id)],
      select: `select distinct ${old}, m.${NEW_KEY} ${joined} where ${old} in (${mapped})`,
      source: table,
      reason: `Finds the new key of each ${label(table, column.name)} in your key maps.`,
    })
    up.record.push(maps.follow(lookup, 'merged'))
    if (column.name === id.name) continue
    const move = moveRecords(syntax, recordOf(maps.key), recordOf({ table, column: id }))
    up.record.push(recordStep(`Records that those maps now hold ${label(table, id.name)}.`, [move]))
  }
}
