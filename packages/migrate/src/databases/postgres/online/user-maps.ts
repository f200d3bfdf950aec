// The user's key maps during an online change. They keep their old keys until the cut-over, and a trigger pairs
// each with a new one. A marker tells the new application to read them through `rekey:<table>`, and to store its
// own mappings under a name at which the trigger turns them into old keys. Then one step rewrites them all.
import { OWNER_PREFIX, REKEY_PREFIX, SHADOW_PREFIX } from '@keywright/sql/internal'
import { label } from '../../../catalog/lookup.js'
import { hasEffect } from '../../../changes/change.js'
import { MAPS } from '../../../changes/draft/own-tables.js'
import { keyColumns, workColumn } from '../../../changes/draft/reshape.js'
import { NEW_KEY } from '../../../changes/keys/new-keys.js'
import { isAmong, moveRecords, recordOf, renewTokens } from '../../../changes/user-maps/records.js'
import { keyMapGuards } from '../../../changes/user-maps/suspect-maps.js'
import { type UserMaps, userMapsOf } from '../../../changes/user-maps/user-maps.js'
import { type OnlineStep, WORK } from '../../online.js'
import { syntax } from '../syntax.js'
import { toNew, toOld } from './maps.js'
import { newColumnName, type Shape, twoWayMaps, type WorkMap } from './shape.js'
import { locking, routine, transaction } from './step.js'

const { quote, literal } = syntax
const STOPS_WRITERS = locking('share row exclusive', [{ name: MAPS }])

/** The user's maps of one key that gets a second column. */
export class SharedMaps {
  readonly maps: UserMaps
  /** The records that only the new application writes. A map that it has written follows, whatever else is known. */
  readonly newRecords: readonly string[]
  readonly #shape: Shape
  readonly #pairs: WorkMap
  /** One for each name that an application may give the table. */
  readonly #markers: readonly string[]
  readonly #renamed: readonly (readonly [old: string, now: string])[]

  constructor(shape: Shape, pairs: WorkMap, maps: UserMaps) {
    const { table } = pairs.root
    this.maps = maps
    this.#shape = shape
    this.#pairs = pairs
    const entities = [
      ...new Set([label(table), `${table.schema ?? shape.draft.catalog.schema}.${table.name}`]),
    ]
    this.#markers = entities.map((entity) => SHADOW_PREFIX + entity)
    this.#renamed = maps.key.holders.map((place) => {
      const name = newColumnName(shape, place.table, place.column.name)
      return [recordOf(place), recordOf({ ...place, column: { ...place.column, name } })]
    })
    this.newRecords = entities.map((entity) => `${OWNER_PREFIX}${entity}.${pairs.column.name}`)
  }

  /** Comes before the new column exists, and so before the new application can run. */
  start(): OnlineStep {
    const { number, root, column } = this.#pairs
    const head = `${WORK}.share_maps_${number}()`
    const ids = [`column:${column.name}`, ...this.maps.choices.left.map((name) => `left:${name}`)]
    const markers = this.#markers.flatMap((marker) =>
      [...new Set(ids)].map(
        (id) => `(${[marker, id, REKEY_PREFIX + label(root.table)].map(literal).join(', ')})`,
      ),
    )
    const sql = [
      routine(this.#shape.facts, head, 'trigger', this.#triggerBody()),
      `create trigger ${quote(`${WORK}_${number}`)} before insert on ${MAPS} for each row
when (not starts_with(new.map, ${literal(REKEY_PREFIX)})) execute function ${head}`,
      `insert into ${MAPS} (map, external_id, internal_key) values ${markers.join(', ')}`,
      renewTokens(syntax, this.newRecords),
    ]
    const reason = `Starts to pair the keys of ${label(root.table)} in your key maps with new ones.`
    return transaction('expand', reason, sql, STOPS_WRITERS)
  }

  /** Comes once every row has its new key. */
  complete(): OnlineStep {
    const sql = `select count(${toNew(this.#pairs, 'rowless_key')}) from (${this.maps.rowless()}) as rowless`
    const reason = `Does the same for the mapped keys that no row of ${label(this.#pairs.root.table)} has.`
    return transaction('expand', reason, [sql], 'row locks')
  }

  /** Comes straight after the cut-over. Readers go on meanwhile, and get the same keys before and after it. */
  finish(): OnlineStep {
    const { root, column } = this.#pairs
    const lookup = {
      name: this.#pairs.workTable,
      keys: keyColumns([root.column]),
      fields: [workColumn(NEW_KEY, column)],
    }
    const hasRow = `exists (select from ${lookup.name} as w join ${syntax.table(root.table)} as keyed
  on keyed.${quote(column.name)} = w.${NEW_KEY} where w.key_1 = ${this.maps.keyOf(MAPS)})`
    const where = [
      this.maps.follows(MAPS, this.newRecords),
      ...this.maps.belongsElsewhere(MAPS).map((elsewhere) => `(${hasRow} or not ${elsewhere})`),
    ]
    const rewrite = this.maps.rewrite(lookup, where.join(' and '))
    const reason = `Gives your key maps the new keys of ${label(root.table)}.`
    return transaction('cleanup', reason, [...rewrite, ...this.#end(), ...this.renames('up')], STOPS_WRITERS)
  }

  /** The maps hold old keys, also for the new application's rows, so only the markers and records are left to undo. */
  abort(): string[] {
    return [`lock table ${MAPS} in ${STOPS_WRITERS.mode} mode`, ...this.#end(), ...this.renames('down')]
  }

  /** Lets the records follow the columns to their new names, or back. */
  renames(direction: 'up' | 'down'): string[] {
    return this.#renamed.map(([old, now]) =>
      direction === 'up' ? moveRecords(syntax, old, now) : moveRecords(syntax, now, old),
    )
  }

  /** Without its marker the trigger does nothing. It goes with the work schema. */
  #end(): string[] {
    return [
      `delete from ${MAPS} where ${isAmong(syntax, 'map', this.#markers)}`,
      renewTokens(syntax, this.newRecords),
    ]
  }

  #triggerBody(): string {
    const pairs = this.#pairs

    const fromNew = this.#markers.map((marker) => {
      const prefix = literal(`${marker}:`)
      const old = toOld(pairs, syntax.fromText('new.internal_key', pairs.column))
      return `if starts_with(new.map, ${prefix}) then
    new.map := substr(new.map, length(${prefix}) + 1);
    new.internal_key := ${syntax.toText(old, pairs.root.column)};
    return new;
  end if;`
    })
    return `begin
  if not exists (select from ${MAPS} where ${isAmong(syntax, 'map', this.#markers)}) then return new; end if;
  ${fromNew.join('\n  ')}
  if exists (select from (${this.maps.names(this.newRecords)}) as names where name = new.map) then
    perform ${toNew(pairs, this.maps.keyOf('new'))};
  end if;
  return new;
end`
  }
}

export function sharedMapsOf(shape: Shape): SharedMaps[] {
  const maps = twoWayMaps(shape)
  if (maps.length === 0) return []
  const keys = maps.map(({ root }) => root)
  const userMaps = userMapsOf(shape.draft.catalog, shape.request, keys)
  return userMaps.map((each, at) => new SharedMaps(shape, maps[at] as WorkMap, each))
}

/** A change may have been ready for days, so `finish` looks once more for maps that would be left behind. */
export function recheckKeyMaps(shape: Shape, shared: readonly SharedMaps[]): OnlineStep[] {
  if (!hasEffect(shape, 'remapped')) return []
  const newRecords = new Map(shared.map((each) => [each.maps, each.newRecords]))
  const decisive = (maps: UserMaps): readonly string[] => newRecords.get(maps) ?? []
  const guards = keyMapGuards([...newRecords.keys()], decisive)
  return guards.map(({ reason, sql }) => transaction('cut-over', reason, sql, 'none'))
}
