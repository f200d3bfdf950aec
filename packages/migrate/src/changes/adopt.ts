import { definitionOf } from '@keywright/core/internal'
import { findTables, label, labels } from '../catalog/lookup.js'
import type { Place } from '../catalog/model.js'
import { type Follower, placeLabel, placesOf } from '../catalog/references.js'
import { elementOf, familyOf, integerRange, isWide, textLength } from '../catalog/types.js'
import { refusal } from '../refusal.js'
import type { Change, Wanted } from './change.js'
import type { Draft } from './draft/draft.js'
import { keyColumns, workColumn } from './draft/reshape.js'
import { seeAllRows } from './draft/row-security.js'
import { joinOnce, ONCE } from './draft/work-tables.js'
import { counterOf, highestOf, highestStored, raiseCounter } from './keys/counters.js'
import { highMarks } from './keys/generators.js'
import { handOver } from './keys/hand-over.js'
import { isFilled, refuseOtherType, settleDefault } from './keys/kept-default.js'
import { holds, keyType } from './keys/key-type.js'
import { NEW_KEY } from './keys/new-keys.js'
import { OldKeys } from './keys/old-keys.js'
import { requireRoom } from './keys/room.js'
import { adoptStrings } from './keys/string-keys.js'
import { guardNarrowing, lengthAsText, remap, setRoles } from './references/follow-keys.js'
import {
  declareLinks,
  followKeys,
  guardFollowers,
  refuseChangingConditions,
  showFollowers,
  singleKey,
} from './references/followers.js'
import type { Followed, Target } from './request.js'
import { ALSO, LEAVE, TO } from './usage.js'
import { type UserMaps, userMapsOf, withHolders } from './user-maps/user-maps.js'
import { widenFollowers } from './widen.js'

export interface AdoptRequest extends Target, Followed {
  readonly kind: 'adopt'
  readonly tables: readonly string[]
  /** Whether the database goes on filling in the keys that an insert leaves out. */
  readonly keepDefault?: boolean | undefined
}

/** Lets a strategy make a table's next keys. The existing ones stay, in a type that holds both. */
export const adopt: Change<AdoptRequest> = {
  kind: 'adopt',
  outcome: 'Old rows keep their keys, and new rows get theirs from Keywright.',
  reverse:
    'restores the old type and default. An integer key that no longer fits is replaced, and a text key that no longer fits stops it',
  usage: {
    operands: '<table...>',
    summary: 'keep the existing keys, and let a strategy make the new ones',
    flags: [
      ...TO,
      { flags: '--keep-default', help: 'the database goes on filling in keys that an insert leaves out' },
      ALSO,
      LEAVE,
    ],
    example: 'users --to flake53',
    request: (tables, flags) => ({ kind: 'adopt', tables, ...flags }),
  },
  followsReferences: true,
  keepsOldKeys: true,
  namedTables: ({ tables }) => tables,
  draft: draftAdopt,
}

const PARTITIONS_COLLIDE =
  'partitioned() keys would collide with the keys that the old application makes meanwhile. Widen online if the table needs it, and then adopt without --online, which rewrites nothing.'

const DEFAULT_IS_REPLACED =
  'An online adopt cannot keep a default. Widen online if the table needs it, and then adopt without --online, which rewrites nothing.'

function draftAdopt(draft: Draft, request: AdoptRequest): Wanted {
  const { column: spec, source } = definitionOf(request.to, 'The option --to')
  if (source.kind === 'database')
    throw refusal('identity() leaves keys to the database, so there is nothing to adopt.')
  const tables = findTables(draft.catalog, request.tables)
  const keys = tables.map(singleKey)
  declareLinks(draft, keys, request.also)
  if (source.kind !== 'local' && source.kind !== 'fixed-node' && source.kind !== 'derived')
    draft.needsSetup = true
  const roots = followKeys(draft, keys)
  const allMaps = userMapsOf(draft.catalog, request, roots.map(withHolders))
  for (const [at, root] of roots.entries()) {
    const maps = allMaps[at] as UserMaps
    settleDefault(draft, request, root)
    const family = familyOf(root.column)
    const isInteger = spec.kind.startsWith('int')
    if (isInteger && family === 'integer') adoptIntegers(draft, request, root, maps)
    else if (!isInteger && ['uuid', 'text', 'binary'].includes(family))
      adoptStrings(draft, request, root, maps)
    else {
      throw refusal(
        `${placeLabel(root)} is ${root.column.type}, and cannot hold both its keys and ${request.to.name} ones. Use rekey to replace them, or add-key for a second key.`,
      )
    }
    if (isFilled(draft.currentColumn(root))) refuseOtherType(draft, root)
    requireRoom(draft, root, request.to)
    setRoles(draft, root)
    handOver(draft, root, request.to)
    startCounter(draft, request, root)
    showFollowers(draft, root)
  }
  refuseChangingConditions(draft, ({ table, column }) => draft.down.valuesOf(table).has(column.name))
  return {
    title: `adopt ${labels(tables)} to ${request.to.name}`,
    keys: roots.map((root) => ({
      ...withHolders(root),
      effect: 'handed-over',
      strategy: request.to,
      needs: turnsToOrFromBytes(draft, root) ? undefined : spec,
      outgrowsHolders: outgrowsHolders(draft, request, root),
    })),
    onlineRefusal: onlineRefusalOf(request),
  }
}

function onlineRefusalOf({ to, keepDefault }: AdoptRequest): string | undefined {
  if (definitionOf(to).source.kind === 'partitioned') return PARTITIONS_COLLIDE
  return keepDefault ? DEFAULT_IS_REPLACED : undefined
}

/** A UUID as bytes no longer equals its own text, so a copy of it stops matching. */
function turnsToOrFromBytes(draft: Draft, key: Place): boolean {
  return (familyOf(draft.currentColumn(key)) === 'binary') !== (familyOf(key.column) === 'binary')
}

function outgrowsHolders(draft: Draft, request: AdoptRequest, root: Follower): boolean {
  const { column: spec, source } = definitionOf(request.to)
  // Counters stay within their column.
  if (source.kind === 'hilo' || source.kind === 'pooled') return false
  const length = lengthAsText(draft, { type: draft.syntax.dialect.columnType(spec) }, spec)
  return placesOf(root).some(({ column, asText }) =>
    asText ? textLength(column) < length : !holds(draft, elementOf(column), spec),
  )
}

/** Rows may arrive until the generator is gone, so the counter is raised above the stored keys last. */
function startCounter(draft: Draft, request: AdoptRequest, root: Place): void {
  const { syntax } = draft
  const counter = counterOf(request.to, root)
  if (counter === undefined) return
  seeAllRows(draft, draft.up, [root.table])
  draft.up.closing.push(raiseCounter(syntax, counter, highestStored(syntax, root)))
}

function adoptIntegers(draft: Draft, request: AdoptRequest, root: Follower, maps: UserMaps): void {
  const spec = definitionOf(request.to).column
  const { integersHave64Bits, generatorNeeds } = draft.catalog.capabilities
  const enough = ({ column }: Place): boolean => {
    // ORMs go by the name of a type, whatever it holds.
    if (spec.kind === 'int64' && !isWide(column)) return false
    // Such a key generates itself for as long as its type is called `integer`.
    if (column.generator && generatorNeeds === 'integer-primary-key') return false
    return holds(draft, column, spec)
  }
  const type = enough(root) ? root.column.type : keyType(draft, request, root.table, root.column.name).type
  const widened = widenFollowers(draft, root, type, (place) => !enough(place))
  if (widened.includes(root) && !integersHave64Bits) renumberOnTheWayBack(draft, request, root, maps)
  else for (const place of widened) guardNarrowing(draft, place)
}

/** Keys that the old type can hold stay, and the others take the numbers after all that were ever used. */
function renumberOnTheWayBack(draft: Draft, request: AdoptRequest, root: Follower, maps: UserMaps): void {
  const { syntax } = draft
  const [table, key] = [`${maps.allKeys(draft.currentColumn(root))} as t`, syntax.quote(root.column.name)]
  const fits = `${key} between ${integerRange(root.column, draft.catalog).join(' and ')}`
  const highest = highestOf(syntax, [
    `(select max(${key}) from ${table} where ${fits})`,
    ...highMarks(draft, root, request.to),
  ])
  const lookup = draft.down.addLookup({
    keys: keyColumns([draft.currentColumn(root)]),
    fields: [workColumn(NEW_KEY, root.column)],
    select: `select ${key}, ${key} from ${table} where ${fits}
union all select ${key}, ${ONCE} + row_number() over (order by ${key}) from ${table} ${joinOnce(highest)} where not (${fits})`,
    source: root.table,
    reason: `Makes fresh keys for the rows of ${label(root.table)} whose keys ${root.column.type} cannot hold.`,
  })
  new OldKeys(draft, root).rememberRenumbered(lookup)
  draft.down.record.push(maps.followBack(lookup))
  remap(draft, 'down', root, lookup)
  guardFollowers(draft, root, 'down')
}
