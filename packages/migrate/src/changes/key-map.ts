import {
  EXTERNAL_ID_BYTES,
  isReserved,
  MAP_NAME_BYTES,
  REKEY_PREFIX,
  RESERVED_PREFIXES,
  sql,
} from '@keywright/sql/internal'
import {
  findColumn,
  findTable,
  label,
  matchColumn,
  sameList,
  sameTable,
  unquoted,
} from '../catalog/lookup.js'
import type { Column, Place, Table } from '../catalog/model.js'
import { familyOf } from '../catalog/types.js'
import { refusal } from '../refusal.js'
import type { Change, Wanted } from './change.js'
import { addUnique, guardedIdentity, guardNulls, rowIdentity, setPrimaryKey } from './draft/constraints.js'
import type { Draft } from './draft/draft.js'
import { bytes, inline, MAPS, UNSTORABLE, unstorable } from './draft/own-tables.js'
import { keyColumns, type Lookup, lookupValue, workColumn } from './draft/reshape.js'
import { highestStored } from './keys/counters.js'
import { keyType } from './keys/key-type.js'
import { NEW_KEY, newKeys } from './keys/new-keys.js'
import { requireKey } from './keys/require-key.js'
import type { AnyRequest, Followed, Target } from './request.js'
import { type FlagsOf, LEAVE, onlyTable, TO } from './usage.js'
import { addRecord, moveRecords, recordOf } from './user-maps/records.js'
import { isMappable, userMapsOf } from './user-maps/user-maps.js'
import { refitVersionTriggers } from './versions/version-trigger.js'

export interface KeyMapRequest extends Target, Pick<Followed, 'leave'> {
  readonly kind: 'key-map'
  readonly table: string
  readonly external: string
  /** The map's name; by default the table's. */
  readonly name?: string | undefined
  /** By default `id` and `version`. */
  readonly id?: string | undefined
  readonly version?: string | undefined
  /** By default the version column, if there is one, and then the primary key. */
  readonly orderBy?: readonly string[] | undefined
}

/** Moves a table's external ids into a key map. The rows of one external id become the versions of one new key. */
export const keyMap: Change<KeyMapRequest, FlagsOf<KeyMapRequest> & { versionColumn?: string }> = {
  kind: 'key-map',
  outcome: 'The rows of each external id get one new key, and are numbered as its versions.',
  usage: {
    operands: '<table>',
    summary: 'move external ids into a key map, and key the table by (id, version)',
    flags: [
      { flags: '--external <column>', help: 'the column of external ids', required: true },
      ...TO,
      { flags: '--name <map>', help: "the name of the key map (default: the table's)" },
      { flags: '--id <column>', help: 'the column for the new key (default: id)' },
      { flags: '--version-column <column>', help: "the column that numbers an id's rows (default: version)" },
      { flags: '--order-by <a,b>', help: "the order of an id's rows", many: 'list' },
      LEAVE,
    ],
    example: 'shipments --external legacy_id --to tsid --order-by received_at',
    columnFields: ['external', 'id', 'version', 'orderBy'],
    request: (tables, { versionColumn, ...flags }) => ({
      kind: 'key-map',
      table: onlyTable(tables),
      version: versionColumn,
      ...flags,
    }),
  },
  followsReferences: true,
  replacesKeys: true,
  namedTables: ({ table }) => [table],
  neverOnline: 'renumbers rows, so it needs a maintenance window',
  draft: draftKeyMap,
}

/** The table whose ids are replaced, of which several may become one. */
interface Merge {
  readonly table: Table
  readonly oldId: Column | undefined
  readonly external: Column
  /** The column of the new keys. */
  readonly id: Column
  /** The external id of the row `t`, as a key map stores it. */
  readonly text: string
  /** A `from` clause with each row as `t`, and its new key in `m`. */
  readonly joined: string
}

function draftKeyMap(draft: Draft, request: KeyMapRequest): Wanted {
  const { syntax, up } = draft
  const table = findTable(draft.catalog, request.table)
  const external = findColumn(table, request.external)
  // The text of a time or a float depends on the session, and `varbinary(16)` may hold UUIDs or words.
  if (familyOf(external) === 'time' || /^(float|double|real|varbinary\(16\))/i.test(external.type)) {
    throw refusal(
      `${label(table, external.name)} is ${external.type}, whose values have no one spelling as external ids. Make it text first.`,
    )
  }
  const name = request.name ?? table.name
  if (name === '' || isReserved(name) || Buffer.byteLength(name) > MAP_NAME_BYTES) {
    throw refusal(
      `A key map's name takes 1 to ${MAP_NAME_BYTES} bytes, and does not start with "${RESERVED_PREFIXES.join('", "')}".`,
    )
  }
  const [oldId, oldVersion] = [
    matchColumn(table, request.id ?? 'id'),
    matchColumn(table, request.version ?? 'version'),
  ]
  const replaced = [external, oldId, oldVersion].flatMap((column) => column?.name ?? [])
  refuseReferences(draft, table, replaced)
  if (oldVersion && (familyOf(oldVersion) !== 'integer' || oldVersion === external || oldVersion === oldId)) {
    throw refusal(`${label(table, oldVersion.name)} cannot hold the versions. Rename it first.`)
  }
  const wanted = request.orderBy?.map((typed) => findColumn(table, typed)) ?? (oldVersion ? [oldVersion] : [])
  const by =
    rowIdentity(draft, table) ??
    guardedIdentity(draft, table, [external, ...wanted, ...(oldId ? [oldId] : [])])
  guardNulls(draft, table, wanted)
  const order = [...new Set([...wanted, ...by])].map((column) => `t.${syntax.quote(column.name)}`).join(', ')

  const take = (old: Column | undefined, column: Column): Column =>
    old
      ? draft.setColumn({ table, column: old }, { ...column, name: old.name })
      : draft.addColumn(table, column)
  const idName = oldId?.name ?? unquoted(request.id ?? 'id')
  const id = take(oldId, {
    name: idName,
    ...keyType(draft, request, table, idName),
    nullable: false,
    default: undefined,
    generator: undefined,
  })
  const versionName = unquoted(request.version ?? 'version')
  const versionType = oldVersion?.type ?? draft.spellInteger(table, versionName)
  const version = take(oldVersion, { name: versionName, type: versionType, nullable: false })

  const text = syntax.toText(`t.${syntax.quote(external.name)}`, external)
  const stored = syntax.dialect.ownColumnType({
    name: 'external_id',
    type: 'bytes',
    length: EXTERNAL_ID_BYTES,
  })
  const keys = newKeys(draft, {
    target: request,
    place: { table, column: id },
    from: `(select external_id, min(n) as first_seen from (select ${text} as external_id, row_number() over (order by ${order}) as n from ${syntax.table(table)} as t) as ranked group by external_id)`,
    by: [{ name: 'external_id', type: stored, nullable: false }],
    order: ['first_seen'],
    highestOld:
      oldId && familyOf(oldId) === 'integer' ? highestStored(syntax, { table, column: oldId }) : undefined,
  })
  const joined = `from ${syntax.table(table)} as t join ${keys.name} as m on m.key_1 = ${text}`
  const rows = up.addLookup({
    keys: keyColumns(by),
    fields: [workColumn(NEW_KEY, id), workColumn('new_version', version)],
    select: `select ${by.map((column) => `t.${syntax.quote(column.name)}`).join(', ')}, m.${NEW_KEY}, row_number() over (partition by m.${NEW_KEY} order by ${order})\n${joined}`,
    source: table,
    reason: `Numbers the rows of each external id in ${label(table)}, in a work table.`,
  })
  const identity = by.map((column) => column.name)
  up.valuesOf(table)
    .set(id.name, lookupValue(rows, NEW_KEY, identity))
    .set(version.name, lookupValue(rows, 'new_version', identity))
  const merge = { table, oldId, external, id, text, joined }
  const holders = [...new Set([oldId ?? external, external])].map((column) => ({ table, column }))
  followMergedKeys(draft, request, merge, holders)
  fillMap(draft, merge, name, keys)
  if (oldId && oldId !== external) rememberOldIds(draft, merge, oldId)
  replacePrimaryKey(draft, merge, version.name)
  draft.irreversible = `key-map merged and renumbered the rows of ${label(table)}. Restore a backup to go back.`
  draft.notes.push(['ids-move-to-map', name])
  return {
    title: `key-map ${label(table, external.name)} to ${request.to.name}`,
    keys: holders.map((place) => ({ ...place, holders, effect: 'merged', strategy: request.to })),
  }
}

function refuseReferences(draft: Draft, table: Table, replaced: readonly string[]): void {
  const blocking = draft.links.filter(
    (link) =>
      sameTable(link.target, table) ||
      (sameTable(link.table, table) && link.columns.some((name) => replaced.includes(name))),
  )
  if (blocking.length === 0) return
  const list = blocking.map(
    ({ table: from, columns, constraint }) =>
      `${constraint?.name ?? 'a reference'} on ${label(from)} (${columns.join(', ')})`,
  )
  throw refusal(
    `The key of ${label(table)} becomes (id, version), which these cannot follow: ${list.join('; ')}. Drop them first.`,
  )
}

function fillMap({ syntax, up }: Draft, merge: Merge, name: string, keys: Lookup): void {
  const { table, external, id, text } = merge
  const map = bytes(syntax, name)
  up.guardRows(table, [external.name], {
    expected: `Checks that a key map can hold every ${label(table, external.name)}.`,
    problem: `${label(table, external.name)} holds ids that are null or empty or ${UNSTORABLE}. Correct them first.`,
    where: `${text} is null or ${syntax.byteLength(text)} = 0 or ${unstorable(syntax, text)}`,
  })
  up.guard(
    `Checks that the key map ${name} is new.`,
    `the key map ${name} has entries already. Choose another with --name.`,
    `select 1 from ${MAPS} where map = ${map}`,
  )
  up.write(`Fills the key map ${name}.`, [
    `insert into ${MAPS} (map, external_id, internal_key, origin)
select ${map}, key_1, ${syntax.toText(NEW_KEY, keys.fields[0] as Column)}, 1 from ${keys.name}`,
    addRecord(syntax, { table, column: id }, name),
  ])
}

/** Old internal ids lead to the new keys, as after a re-key; one that several external ids shared leads nowhere. */
function rememberOldIds(draft: Draft, { table, id, text, joined }: Merge, old: Column): void {
  const { syntax } = draft
  const name = REKEY_PREFIX + label(table)
  const value = `t.${syntax.quote(old.name)}`
  const pairs = `select distinct ${syntax.toText(value, old)} as old_id, ${syntax.toText(`m.${NEW_KEY}`, id)} as new_id ${joined} where ${value} is not null`
  draft.up.write(`Keeps the old ids of ${label(table)} in the key map ${name}.`, [
    `insert into ${MAPS} (map, external_id, internal_key)
select * from (select ${bytes(syntax, name)} as name, old_id, min(new_id) as new_id from (${pairs}) as pairs group by old_id having count(*) = 1) as single where true
${inline(syntax, syntax.dialect.skipDuplicates(sql`map`))}`,
  ])
  draft.merges = `select external_id, count(distinct old_id) as internal_ids
from (select ${text} as external_id, ${value} as old_id from ${syntax.table(table)} as t) as ids
group by external_id having count(distinct old_id) > 1`
  draft.notes.push(['old-values-resolve', label(table, old.name), name])
}

function replacePrimaryKey(draft: Draft, merge: Merge, version: string): void {
  const { table, external } = merge
  const id = merge.id.name
  const key = [id, version]
  const { columns, indexes } = draft.current(table)
  const dropped = external.name === id ? undefined : external.name
  const obsolete = indexes.filter(
    (index) =>
      index.columns.some((name) => name === dropped) ||
      (index.unique && index.columns.includes(id) !== index.columns.includes(version)),
  )
  for (const index of obsolete)
    draft.notes.push(['index-dropped', index.name ?? `on (${index.columns.join(', ')})`])
  draft.update(table, {
    columns: columns.filter(({ name }) => name !== dropped),
    indexes: indexes.filter((index) => !obsolete.includes(index)),
  })
  const old = table.primaryKey?.columns ?? []
  if (old.length > 0 && !old.some((name) => [external.name, ...key].includes(name)))
    addUnique(draft, table, old)
  if (!sameList(old, key)) setPrimaryKey(draft, table, key)
  refitVersionTriggers(draft, table, { table, column: id, role: 'unique' })
  requireKey(draft, table, id)
  draft.setRole(table, id, 'key')
  draft.addLeaf(table, key)
}

/** Has the table's earlier key maps follow. `replaced` are the columns whose values they may hold. */
function followMergedKeys(draft: Draft, request: AnyRequest, merge: Merge, replaced: readonly Place[]): void {
  const { syntax, up } = draft
  const { table, id, text, joined } = merge
  const keys = replaced.filter(isMappable).map((place) => ({ ...place, holders: [place] }))
  for (const maps of userMapsOf(draft.catalog, request, keys)) {
    const { column } = maps.key
    const old = `t.${syntax.quote(column.name)}`
    const mapped = `select ${maps.keyOf('k')} from ${MAPS} as k where ${maps.follows('k')}`

    up.guard(
      `Checks that each mapped ${label(table, column.name)} gets one new key.`,
      `a key map holds a ${label(table, column.name)} that no row has or that several external ids share. Delete those mappings or add --leave map:<name>.`,
      `select 1 from (${maps.rowless()}) as rowless
union all select 1 from ${syntax.table(table)} as t where ${old} in (${mapped}) group by ${old} having count(distinct ${text}) > 1`,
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
    up.write(`Records that your key maps now hold ${label(table, id.name)}.`, [move])
  }
}
