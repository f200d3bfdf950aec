// The user's key maps during an online change. They keep their old keys until the cut-over, and a trigger pairs
// each with a new one. A marker tells the new application to read them through `rekey:<table>`, and to store its
// own mappings under a name at which the trigger turns them into old keys. Then one step rewrites them all.
// The marker names the new column. If that takes the old one's name, so does the marker, at the cut-over.
import { OWNER_PREFIX, REKEY_PREFIX, SHADOW_PREFIX } from '@keywright/sql/internal'
import { label } from '../../../catalog/lookup.js'
import { treeOf } from '../../../catalog/partitions.js'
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
import { newColumnName, pairingMaps, type Shape, type WorkMap } from './shape.js'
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
  /** The key's column after the cut-over. */
  readonly #keyName: string
  /** The records of the writers that have to look at the marker again when it changes. */
  readonly #renewed: readonly string[]

  constructor(shape: Shape, pairs: WorkMap, maps: UserMaps) {
    const { table } = pairs.root
    this.maps = maps
    this.#shape = shape
    this.#pairs = pairs
    const { catalog } = shape.draft
    const entities = treeOf(catalog, table)
      .filter(({ isPartition }) => !isPartition)
      .flatMap((each) => [...new Set([label(each), `${each.schema ?? catalog.schema}.${each.name}`])])
    this.#markers = entities.map((entity) => SHADOW_PREFIX + entity)
    this.#renamed = (shape.sideBySide ? maps.key.holders : []).map((place) => {
      const name = newColumnName(shape, place.table, place.column.name)
      return [recordOf(place), recordOf({ ...place, column: { ...place.column, name } })]
    })
    this.#keyName = shape.sideBySide ? pairs.column.name : pairs.root.column.name
    const records = entities.map((entity) => `${OWNER_PREFIX}${entity}.${this.#keyName}`)
    this.newRecords = shape.sideBySide ? records : []
    this.#renewed = shape.sideBySide ? records : [...records, ...maps.records]
  }

  /** Comes before the new column exists, and so before the new application can run. */
  start(): OnlineStep {
    const { number, root, column } = this.#pairs
    const ids = [`column:${column.name}`, ...this.maps.choices.left.map((name) => `left:${name}`)]
    const markers = this.#markers.flatMap((marker) =>
      [...new Set(ids)].map(
        (id) => `(${[marker, id, REKEY_PREFIX + label(root.table)].map(literal).join(', ')})`,
      ),
    )
    const sql = [
      this.#routine(this.#shape.sideBySide ? [...this.#fromNew(toOld), this.#pairUp()] : [this.#pairUp()]),
      `create trigger ${quote(`${WORK}_${number}`)} before insert on ${MAPS} for each row
when (not starts_with(new.map, ${literal(REKEY_PREFIX)})) execute function ${this.#head()}`,
      `insert into ${MAPS} (map, external_id, internal_key) values ${markers.join(', ')}`,
      renewTokens(syntax, this.#renewed),
    ]
    const reason = `Adds a trigger that makes a new key for each key of ${label(root.table)} that is added to your key maps.`
    return transaction('expand', reason, sql, STOPS_WRITERS)
  }

  /** Comes once every row has its new key. */
  complete(): OnlineStep {
    const sql = `select count(${toNew(this.#pairs, 'rowless_key')}) from (${this.maps.rowless()}) as rowless`
    const reason = `Makes new keys for the mapped keys that no row of ${label(this.#pairs.root.table)} has.`
    return transaction('expand', reason, [sql], 'row locks')
  }

  /** From here on a key is a new one. If it has an old one, that is stored, like the others until `finish()`. */
  cutOver(): string[] {
    if (this.#shape.sideBySide) return []
    const [shadow, key] = [this.#pairs.column.name, this.#keyName].map((name) => literal(`column:${name}`))
    const knownOld = ({ workTable }: WorkMap, made: string): string =>
      `(select key_1 from ${workTable} where new_key = ${made})`
    // Only a writer that has not seen the cut-over stores a mapping under its map's own name.
    const message = `Keywright: ${label(this.#pairs.root.table)} has just been re-keyed. Try again.`
    const refusal = `raise exception using errcode = 'serialization_failure', message = ${literal(message)};`
    return [
      this.#routine([...this.#fromNew(knownOld), this.#ifFollowed(refusal)]),
      `update ${MAPS} set external_id = ${key} where ${isAmong(syntax, 'map', this.#markers)} and external_id = ${shadow}`,
      renewTokens(syntax, this.#renewed),
    ]
  }

  /** Comes straight after the cut-over. Readers go on meanwhile, and get the same keys before and after it. */
  finish(): OnlineStep {
    const { root, column } = this.#pairs
    const lookup = {
      name: this.#pairs.workTable,
      keys: keyColumns([root.column]),
      fields: [workColumn(NEW_KEY, column)],
    }
    const rewrite = this.maps.rewriteAfterCutOver(lookup, this.#keyName, this.newRecords)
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
      renewTokens(syntax, this.#renewed),
    ]
  }

  #head(): string {
    return `${WORK}.share_maps_${this.#pairs.number}()`
  }

  #routine(statements: readonly string[]): string {
    const body = `begin
  if not exists (select from ${MAPS} where ${isAmong(syntax, 'map', this.#markers)}) then return new; end if;
  ${statements.join('\n  ')}
  return new;
end`
    return routine(this.#shape.facts, this.#head(), 'trigger', body)
  }

  /** Stores a mapping of the new application under its map's own name, and with the key that `oldKey` gives, if any. */
  #fromNew(oldKey: (map: WorkMap, key: string) => string): string[] {
    const pairs = this.#pairs
    const old = oldKey(pairs, syntax.fromText('new.internal_key', pairs.column))
    return this.#markers.map((marker) => {
      const prefix = literal(`${marker}:`)
      return `if starts_with(new.map, ${prefix}) then
    new.map := substr(new.map, length(${prefix}) + 1);
    new.internal_key := coalesce(${syntax.toText(old, pairs.root.column)}, new.internal_key);
    return new;
  end if;`
    })
  }

  /** Gives the key in a mapping of the old application a new one. */
  #pairUp(): string {
    return this.#ifFollowed(`perform ${toNew(this.#pairs, this.maps.keyOf('new'))};`)
  }

  #ifFollowed(statement: string): string {
    return `if exists (select from (${this.maps.names(this.newRecords)}) as names where name = new.map) then
    ${statement}
  end if;`
  }
}

export function sharedMapsOf(shape: Shape): SharedMaps[] {
  const maps = pairingMaps(shape)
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
