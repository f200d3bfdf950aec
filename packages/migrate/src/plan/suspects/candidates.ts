// The columns that could hold a sought key and that nothing explains. This takes the schema alone; their
// values and the triggers then decide which are suspects.

import { holdsUsersRows } from '../../catalog/bookkeeping.js'
import type { Catalog } from '../../catalog/catalog.js'
import { append, memoized } from '../../catalog/lists.js'
import { label, placesIn, sameTable, soleKeyColumn } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import type { Link } from '../../catalog/references.js'
import { familyOf, isArray, textLength } from '../../catalog/types.js'
import { discriminatorOf } from './discriminators.js'
import { contentOf, couldHold, hasRoomFor, isIntegerKey } from './holders.js'
import type { Meaning, NameReader } from './name-reader.js'
import type { Search, SoughtKey } from './search.js'

export interface Candidate extends Place {
  readonly meaning: Meaning
  /** The keys that it could hold, and whose change would harm it. */
  readonly keys: readonly SoughtKey[]
  /** Those of them that its name suggests. */
  readonly named: readonly SoughtKey[]
  readonly discriminator: Column | undefined
  /** The links that `--also` has given it, which may not account for all its rows. */
  readonly declared: readonly Link[]
  /** The entries of `--also` that take it whole, although it has a discriminator. */
  readonly whole: readonly string[] | undefined
}

/** Text that is shorter than this is not searched for JSON. */
const SHORTEST_JSON_COLUMN = 100

export function candidatesOf(search: Search, names: NameReader): Candidate[] {
  const { catalog, links } = search
  const linked = new Map<string, Link[]>()
  for (const link of links) {
    for (const column of link.columns) append(linked, label(link.table, column), link)
  }
  const keysFor = memoized((type) =>
    search.keys.filter((key) => couldHold({ type }, key.column) && harms(key, { type }, catalog)),
  )
  const keyColumns = new Set(search.keys.map(({ column }) => column))
  const candidates: Candidate[] = []
  for (const place of placesIn(catalog.tables.filter(holdsUsersRows))) {
    const { table, column } = place
    const declared = linked.get(label(table, column.name)) ?? []
    const whole = declared.some((link) => link.constraint) ? undefined : search.declaredWhole.get(column)
    // The parent's column stands for it.
    if (column.inherited) continue
    const isExplained =
      declared.some((link) => !link.where) || column.computed !== undefined || search.skips(place)
    if (isExplained && !whole) continue
    let keys = keysFor(column.type)
    if (keyColumns.has(column)) keys = keys.filter((key) => key.table !== table)
    // One `where` makes room in the whole column.
    if (declared.length > 0 && !whole) keys = keys.filter((key) => !key.needs)
    if (keys.length === 0) continue
    const discriminator = declared[0]?.where?.column ?? discriminatorOf(place)
    if (whole && !discriminator) continue
    const meaning = names.meaningOf(place)
    const named = meaning.kind === 'any' && isOwnKey(place) ? [] : keysMeant(meaning, keys)
    candidates.push({ ...place, meaning, keys, named, discriminator, declared, whole })
  }
  return candidates
}

/** Those of `keys` that a name with this meaning may refer to. */
export function keysMeant(meaning: Meaning, keys: readonly SoughtKey[]): readonly SoughtKey[] {
  if (meaning.kind === 'sought') return meaning.keys.filter((key) => keys.includes(key))
  return meaning.kind === 'any' ? keys : []
}

/** Whether the values of a candidate can show that it holds keys, whatever its name. */
export function valuesCanTell({ column, keys }: Candidate): boolean {
  const content = contentOf(column)
  if (content === 'number') return false
  if (keys.some((key) => !isIntegerKey(key.column))) return true
  // Any number may equal an integer key, so one counts only under a property of JSON that names it.
  return content !== 'text' || (!isArray(column) && textLength(column) >= SHORTEST_JSON_COLUMN)
}

/** A number can be a copy of a text key only if the keys are digits, which nothing but its values shows. */
export function isPlausible({ column }: Place, key: SoughtKey): boolean {
  return contentOf(column) !== 'number' || familyOf(key.column) !== 'text'
}

export function isDeclaredFor({ declared }: Candidate, key: SoughtKey): boolean {
  return declared.some(({ target }) => key.holders.some(({ table }) => sameTable(table, target)))
}

/** A primary key that makes its own values. SQLite's `rowid` is any `integer primary key`, whoever fills it. */
export function isOwnKey({ table, column }: Place): boolean {
  const isGenerated = column.generator !== undefined && column.generator.kind !== 'rowid'
  return soleKeyColumn(table) === column && (isGenerated || column.default !== undefined)
}

/** Whether a column that held the key would stop working. */
function harms({ needs }: SoughtKey, column: Pick<Column, 'type'>, catalog: Catalog): boolean {
  return needs === undefined || !hasRoomFor(column, needs, catalog)
}
