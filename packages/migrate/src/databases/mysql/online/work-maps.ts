// A work map pairs each old key with a new one for as long as the change runs. The rows that exist at the start get
// their keys as in a locking change. A key that turns up later gets the next `serial` of its map, and a new key
// that is computed from that. So no writer ever waits for a counter.
import type { Strategy } from '@keywright/core'
import { counterName, counterTable } from '@keywright/sql/internal'
import { label } from '../../../catalog/lookup.js'
import type { Column } from '../../../catalog/model.js'
import { familyOf } from '../../../catalog/types.js'
import type { WantedKey } from '../../../changes/change.js'
import { isNamed } from '../../../changes/draft/own-names.js'
import type { Lookup } from '../../../changes/draft/reshape.js'
import { fillLookup } from '../../../changes/draft/work-tables.js'
import { counterOf, highestCounted, highestOf, raiseCounter } from '../../../changes/keys/counters.js'
import { formatOf } from '../../../changes/keys/formats.js'
import { NEW_KEY, nowMs } from '../../../changes/keys/new-keys.js'
import type { OnlineStep } from '../../online.js'
import { oldIntegers, spareKeys } from '../../online-keys.js'
import type { TableFamily } from './family.js'
import { setState, stateOf, workName } from './names.js'
import { plainStep } from './step.js'

export interface KeyPairing {
  /** The table, which has the columns of `lookup`. */
  readonly name: string
  readonly root: WantedKey
  readonly strategy: Strategy
  readonly lookup: Lookup
  /** The columns of the key's table that the lookup's keys stand for. */
  readonly by: readonly string[]
  /** The column that takes the new keys. */
  readonly column: Column
}

export function workMapsOf({ keys, draft }: TableFamily): KeyPairing[] {
  return keys.flatMap((root, at) => {
    const value = draft.up.valuesOf(root.table).get(root.column.name)
    if (value?.kind !== 'lookup' || !root.strategy) return []
    const { lookup, by } = value
    const column = draft.currentColumn(root)
    return { name: workName('map', at + 1), root, strategy: root.strategy, lookup, by: by[0] ?? [], column }
  })
}

/** The maps whose new keys take the place of old ones. */
export function replacingPairings(family: TableFamily): KeyPairing[] {
  return workMapsOf(family).filter(({ root }) => root.effect === 'remapped')
}

export function createWorkMap({ catalog: { syntax } }: TableFamily, map: KeyPairing): string {
  const { keys, fields } = map.lookup
  const lines = [
    ...keys.map((key) => `${key.name} ${syntax.typeOf(key)} not null`),
    `${NEW_KEY} ${syntax.typeOf(fields[0] as Column)} null unique`,
    'serial bigint not null auto_increment unique',
    `primary key (${keyNames(map)})`,
  ]
  return `create table ${map.name} (${lines.join(', ')}) engine = InnoDB`
}

function keyNames({ lookup }: KeyPairing): string {
  return lookup.keys.map(({ name }) => name).join(', ')
}

/** Whether the row `alias` of a map has these old keys. */
export function isPairOf({ lookup }: KeyPairing, alias: string, keys: readonly string[]): string {
  return lookup.keys.map(({ name }, at) => `${alias}.${name} = ${keys[at]}`).join(' and ')
}

export function fillWorkMap(family: TableFamily, map: KeyPairing, further: readonly string[]): OnlineStep {
  const { syntax } = family.catalog
  const { name, root, strategy, lookup } = map
  const format = formatOf(syntax, strategy)
  let sql = [fillLookup({ ...lookup, name })]
  if (format.kind === 'counter') sql = countKeys(family, map)
  if (format.kind === 'time') {
    // The first keys end at most one slot for each row after this tick, and each of those rows has used a serial.
    const tick = syntax.divide(`${syntax.int64(nowMs(syntax))} - ${format.epochMs}`, format.unitMs)
    sql.push(setState(name, `(${tick} + 1) * ${format.perTick}`))
  }
  const reason = `Makes the new ${strategy.name} keys of ${label(root.table)}.`
  return plainStep('backfill', 'data', reason, [...sql, ...further])
}

function countKeys({ draft }: TableFamily, map: KeyPairing): string[] {
  const { syntax } = draft
  const { name, root, strategy, column } = map
  const counter = counterOf(strategy, root) as string
  const table = syntax.table(root.table)
  const spare = spareKeys(column)
  // The server reads text that starts with digits as that number.
  const aboveText = root.effect === 'remapped' && familyOf(root.column) !== 'integer' ? [String(spare)] : []
  const above = [
    ...oldIntegers(draft, root, column),
    ...aboveText,
    `${highestCounted(syntax, counter)} + ${spare}`,
  ]
  const keys = map.by.map(syntax.quote).join(', ')
  const serial = `row_number() over (order by ${keys})`
  // Others draw from a counter that has a name of its own, so the range is taken from it now.
  const isShared = counter !== counterName(root.table, column.name)
  const reserve = [
    `select count(*) into @keywright_rows from ${table}`,
    ...raiseCounter(syntax, counter, `@keywright_start + @keywright_rows + ${spare}`).sql,
  ]
  const hold = `update ${counterTable.name} set next_value = next_value where ${isNamed(syntax, 'name', [counter])}`
  return [
    `delete from ${name}`,
    `insert into ${name} (${keyNames(map)}, serial) select ${keys}, ${serial} from ${table}`,
    ...(isShared ? [hold] : []),
    `select ${highestOf(syntax, above)} into @keywright_start`,
    setState(name, '@keywright_start'),
    ...(isShared ? reserve : []),
    // The counter's row must not stay locked while every key is written.
    'commit',
    'start transaction',
    `update ${name} set ${NEW_KEY} = @keywright_start + serial`,
  ]
}

/** The new key for a row of the map. */
function freshKey({ catalog: { syntax } }: TableFamily, { name, strategy, column }: KeyPairing): string {
  const format = formatOf(syntax, strategy)
  const slot = `(${stateOf(name)} + serial)`
  if (format.kind === 'counter') return slot
  // A noise is drawn anew wherever it is read, which is as random.
  const key =
    format.kind === 'time'
      ? format.key(syntax.divide(slot, format.perTick), `(${slot} % ${format.perTick})`, syntax.randomBits)
      : format.noises.reduceRight((sql, noise) => sql.replaceAll(noise, syntax.randomBits), format.key)
  return familyOf(column) === 'integer' ? key : syntax.fromText(key, column)
}

/** Adds the old keys that a query gives, where the map lacks them. `from` ends in a `where` clause. */
export function addKeys(
  family: TableFamily,
  map: KeyPairing,
  keys: readonly string[],
  from: string,
): string[] {
  const known = `select 1 from ${map.name} as known where ${isPairOf(map, 'known', keys)}`
  return [
    `insert into ${map.name} (${keyNames(map)}) select distinct ${keys.join(', ')} ${from} and not exists (${known})`,
    `update ${map.name} set ${NEW_KEY} = ${freshKey(family, map)} where ${NEW_KEY} is null`,
  ]
}

/** The same for one key, in a trigger. */
export function addKey(family: TableFamily, map: KeyPairing, keys: readonly string[]): string[] {
  return [
    `insert ignore into ${map.name} (${keyNames(map)}) values (${keys.join(', ')})`,
    `update ${map.name} set ${NEW_KEY} = coalesce(${NEW_KEY}, ${freshKey(family, map)}) where ${isPairOf(map, map.name, keys)}`,
  ]
}
