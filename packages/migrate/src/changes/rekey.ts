import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { forgetLayout } from '@keywright/sql/internal'
import { hasLedgerShape, isBookkeeping } from '../catalog/bookkeeping.js'
import { findTables, label, labels, matchColumn, soleKeyColumn } from '../catalog/lookup.js'
import type { Place } from '../catalog/model.js'
import { type Follower, isPlain, linksFrom, placeLabel, placesOf } from '../catalog/references.js'
import { familyOf } from '../catalog/types.js'
import { refusal } from '../refusal.js'
import type { Change, Wanted } from './change.js'
import { guardNulls } from './draft/constraints.js'
import type { Draft } from './draft/draft.js'
import { inline } from './draft/own-tables.js'
import { highestStored } from './keys/counters.js'
import { handOver } from './keys/hand-over.js'
import { keyType } from './keys/key-type.js'
import { withKeyedByWords, withoutNaturalKeys } from './keys/natural-keys.js'
import { newKeys } from './keys/new-keys.js'
import { OldKeys } from './keys/old-keys.js'
import { fitFollower, remap, setRoles } from './references/follow-keys.js'
import {
  checkFollowers,
  declareLinks,
  followKeys,
  guardFollowers,
  refuseChangingConditions,
  refuseDefaults,
  showFollowers,
  singleKey,
} from './references/followers.js'
import type { Followed, Target, Timed } from './request.js'
import { ALSO, type FlagsOf, LEAVE, TIME, TO } from './usage.js'
import { isMappable, type UserMaps, userMapsOf, withHolders } from './user-maps/user-maps.js'

export interface RekeyRequest extends Target, Followed, Timed {
  readonly kind: 'rekey'
  readonly tables: readonly string[] | 'all'
}

/** Replaces every key of some tables, in all columns that hold it. The old keys stay resolvable. */
export const rekey: Change<RekeyRequest, FlagsOf<RekeyRequest> & { all?: boolean }> = {
  kind: 'rekey',
  outcome: 'Each old key is replaced, in its table and in the columns that refer to it.',
  reverse: 'restores the old keys, and gives newer rows fresh ones',
  usage: {
    operands: '[table...]',
    summary: 'give rows new keys; referencing columns follow',
    flags: [
      ...TO,
      { flags: '--all', help: 'every table with a single-column key of its own' },
      TIME,
      ALSO,
      LEAVE,
    ],
    example: 'users --to uuidv7 --time-column created_at',
    columnFields: ['timeColumn'],
    request(tables, { all = false, ...flags }) {
      if (all === tables.length > 0)
        throw new KeywrightError('INVALID_OPTION', 'rekey takes either tables or --all.')
      return { kind: 'rekey', tables: all ? 'all' : tables, ...flags }
    },
  },
  followsReferences: true,
  replacesKeys: true,
  namedTables: ({ tables }) => (tables === 'all' ? [] : tables),
  readRows: async (connection, catalog, { tables }) =>
    tables === 'all' ? withKeyedByWords(connection, catalog) : catalog,
  draft: draftRekey,
}

function draftRekey(draft: Draft, request: RekeyRequest): Wanted {
  const named = request.tables === 'all' ? undefined : findTables(draft.catalog, request.tables)
  const candidates = named?.map(singleKey) ?? allKeys(draft)
  declareLinks(draft, candidates, request.also)
  const isOwn = (key: Place): boolean => linksFrom(draft.links, key).length === 0
  const keys = named ? candidates : withoutNaturalKeys(draft, candidates.filter(isOwn))
  if (keys.length === 0)
    throw refusal('No table has a single-column key of its own. Check the URL, or name the tables.')
  const roots = followKeys(draft, keys)
  const timed = roots.filter(
    ({ table }) => request.timeColumn !== undefined && matchColumn(table, request.timeColumn),
  )
  const maps = userMapsOf(draft.catalog, request, roots.map(withHolders))
  for (const [at, root] of roots.entries()) {
    const untimed = timed.length > 0 && !timed.includes(root)
    if (untimed) draft.warnings.push(['no-time-column', label(root.table), request.timeColumn as string])
    rekeyTable(draft, untimed ? { ...request, timeColumn: undefined } : request, root, maps[at] as UserMaps)
  }
  // Tables may share a counter, so every key is drawn from it before a high mark raises it.
  for (const root of roots) handOver(draft, root, request.to)
  refuseChangingConditions(draft, ({ table, column }) => draft.up.valuesOf(table).has(column.name))
  draft.notes.push(['outside-copies-stay'])
  return {
    title: `rekey ${labels(keys.map(({ table }) => table))} to ${request.to.name}`,
    keys: roots.map((root) => ({ ...withHolders(root), effect: 'remapped', strategy: request.to })),
  }
}

/** The keys of the default schema, but for Keywright's own tables and the ORMs' lists of migrations. */
function allKeys(draft: Draft): Place[] {
  const keys: Place[] = []
  for (const table of draft.catalog.tables) {
    const column = soleKeyColumn(table)
    if (!column || column.inherited || isBookkeeping(table)) continue
    const key = { table, column }
    if (table.schema !== undefined) draft.notes.push(['skips-schema', table.schema])
    else if (hasLedgerShape(table)) draft.notes.push(['skips-ledger', table.name])
    else if (isMappable(key)) keys.push(key)
    else draft.notes.push(['skips-type', placeLabel(key), column.type])
  }
  return keys
}

function rekeyTable(draft: Draft, request: RekeyRequest, root: Follower, maps: UserMaps): void {
  const { syntax, up, down } = draft
  const { table, column: old } = root
  if (!isMappable(root))
    throw refusal(
      `${placeLabel(root)} is ${old.type}. Keywright re-keys integers, UUIDs and text. Use add-key for a second key.`,
    )
  checkFollowers(draft, root)
  refuseDefaults(root)
  guardNulls(draft, table, [old])
  const type = { ...keyType(draft, request, table, old.name), default: undefined, generator: undefined }
  const column = draft.setColumn(root, { ...type, nullable: false })
  const oldKeys = new OldKeys(draft, root)
  const isInteger = familyOf(old) === 'integer'
  const integers = isInteger ? [syntax.highestIssued(table, old), maps.highestRowless()] : []
  const above = [...integers, oldKeys.highestInteger()]
  const forth = newKeys(draft, {
    target: request,
    place: { table, column },
    by: [old],
    highestOld: isInteger ? highestStored(syntax, root) : undefined,
    above,
    further: maps.rowless(),
  })
  oldKeys.remember(forth)
  oldKeys.guardWayBack(column, request.to)
  const back = oldKeys.restore(column, request.to, maps.allKeys(column))
  // The keys that come next may have another bit layout than those that are replaced.
  const forget = inline(syntax, forgetLayout({ dialect: syntax.dialect, schema: undefined }, table, old.name))
  for (const direction of [up, down]) direction.writeAlong(forget)
  up.record.push(maps.follow(forth))
  down.record.push(maps.followBack(back))
  const spec = definitionOf(request.to).column
  for (const place of placesOf(root)) {
    if (isPlain(place)) draft.setColumn(place, type)
    else fitFollower(draft, place, type, spec)
  }
  setRoles(draft, root)
  remap(draft, 'up', root, forth)
  remap(draft, 'down', root, back)
  guardFollowers(draft, root, 'up')
  guardFollowers(draft, root, 'down')
  showFollowers(draft, root)
  draft.notes.push(['old-keys-resolve', label(table), oldKeys.name])
}
