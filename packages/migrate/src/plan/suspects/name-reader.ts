// Guesses from a column's name which table it refers to, as `author_id` does to `authors`.

import { isBookkeeping } from '../../catalog/bookkeeping.js'
import { append } from '../../catalog/lists.js'
import { columnOf, sameList, sameTable, soleKeyColumn } from '../../catalog/lookup.js'
import type { Column, Place, Table } from '../../catalog/model.js'
import { treeOf } from '../../catalog/partitions.js'
import { isArray } from '../../catalog/types.js'
import { type NameParts, readColumnName } from './column-names.js'
import { contentOf, couldHold, isIntegerKey } from './holders.js'
import type { Search, SoughtKey } from './search.js'
import { prefixOf, TableNames } from './table-names.js'
import { formsOf, wordsOf } from './words.js'

/** What a name says that its column refers to. */
export type Meaning =
  | { readonly kind: 'sought'; readonly keys: readonly SoughtKey[] }
  /** A reference that could lead to any table, such as `owner_id`. */
  | { readonly kind: 'any' }
  | { readonly kind: 'elsewhere'; readonly key: Place }
  | { readonly kind: 'nothing' }

/** Many tables have a column of their own with such a name. */
const COMMON_NAME = /^(.?|id|pk|key|uuid|guid|code|no|nr|num|number|name|slug|value|version)$/
const TABLE_PREFIX = /^(t|tb|tbl|table)$/

/** Reads names against the tables of a database and the keys that are sought. */
export class NameReader {
  readonly #tables: TableNames
  /** A table stands for its own key, and for the one that its primary key follows. */
  readonly #keysByTable = new Map<Table, SoughtKey[]>()
  /** By the names of the columns that are known to hold them, such as `emp_no`. */
  readonly #keysByColumnName = new Map<string, SoughtKey[]>()
  readonly #prefixes: ReadonlySet<string | undefined>
  readonly #links: Search['links']

  constructor({ catalog, keys, links }: Search) {
    this.#links = links
    this.#tables = new TableNames(catalog.tables.filter((table) => !isBookkeeping(table)))
    this.#prefixes = new Set(keys.map(({ table }) => prefixOf(table)))
    for (const key of keys) {
      for (const { table, column } of key.holders) {
        const isOwnKey = table === key.table || soleKeyColumn(table) === column
        for (const each of isOwnKey ? treeOf(catalog, table) : []) append(this.#keysByTable, each, key)
        const name = wordsOf(column.name).join('')
        if (!COMMON_NAME.test(name)) append(this.#keysByColumnName, name, key)
      }
    }
  }

  /** `name` is the column's own, or that of a property in its JSON. */
  meaningOf(place: Place, name: string = place.column.name): Meaning {
    const parts = readColumnName(name)
    // `users int` counts them, where `users int[]` lists them.
    const isAmount = parts.isPlural && !parts.isMarked && contentOf(place.column) === 'number'
    if (isAmount && !isArray(place.column)) return { kind: 'nothing' }
    const isBareId = name === place.column.name && /^id$/i.test(name)
    const tables = isBareId ? this.#tablesExtended(place) : this.#tablesNamed(place, parts)
    const sought = tables.flatMap((table) => this.#keysByTable.get(table) ?? [])
    if (sought.length > 0) return { kind: 'sought', keys: [...new Set(sought)] }
    const namesakes = this.#keysByColumnName.get(wordsOf(name).join(''))
    for (const table of namesakes ? [] : tables) {
      const column = ownKeyOf(table)
      if (column && couldHold(place.column, column)) return { kind: 'elsewhere', key: { table, column } }
    }
    if (parts.isReference) return { kind: 'any' }
    return namesakes ? { kind: 'sought', keys: [...new Set(namesakes)] } : { kind: 'nothing' }
  }

  /** The sought keys that a discriminator's value names; `undefined` if it names no table at all. */
  keysNamedBy(value: string): SoughtKey[] | undefined {
    const tables = this.#tables.namedByValue(value)
    if (tables.length === 0) return undefined
    return [...new Set(tables.flatMap((table) => this.#keysByTable.get(table) ?? []))]
  }

  /** Whether a discriminator's value names a table, and none that has one of these keys. */
  namesOther(value: string, keys: readonly SoughtKey[]): boolean {
    return this.keysNamedBy(value)?.some((key) => keys.includes(key)) === false
  }

  /**
   * The `id` of `user_settings` or `archived_users` may be that of `users`. It is the table's own if it is
   * generated, or is a key that others refer to or that stands beside a `user_id`. Keys other than integers
   * need no such guess, as their values show them.
   */
  #tablesExtended({ table: owner, column }: Place): Table[] {
    if (column.generator && column.generator.kind !== 'rowid') return []
    const words = wordsOf(owner.name)
    // `users_2024` may extend `users`, but not `users_2025`.
    const isNumberedSibling = ({ name }: Table): boolean => /\d/.test(name) && sameList(wordsOf(name), words)
    const extended = words
      .flatMap((_, at) => this.#tables.named(words.slice(0, at + 1), () => false))
      .concat(this.#tables.named(words.slice(1), () => false))
      .filter((table) => table !== owner && !isNumberedSibling(table))
      .filter((table) => this.#keysByTable.get(table)?.some((key) => isIntegerKey(key.column)))
    if (extended.length === 0 || !owner.primaryKey?.columns.includes(column.name)) return extended
    if (this.#links.some(({ target }) => sameTable(target, owner))) return []
    const referred = [
      ...this.#links.filter(({ table }) => sameTable(table, owner)).map(({ target }) => target),
      ...owner.columns.flatMap(({ name }) => this.#tables.named(readColumnName(name).stem)),
    ]
    return extended.filter((table) => !referred.some((other) => sameTable(other, table)))
  }

  #tablesNamed({ table: owner, column }: Place, { stem, isReference }: NameParts): Table[] {
    const sharesPrefix = (table: Table): boolean => {
      const prefix = prefixOf(table) ?? ''
      return this.#prefixes.has(prefix) || prefix === prefixOf(owner) || TABLE_PREFIX.test(prefix)
    }
    const tables = this.#tables.named(stem, sharesPrefix)
    if (ownKeyOf(owner) === column) return tables.includes(owner) ? [owner] : tables
    // `orders.order_no` describes its own row, and `authors.author_id` beside `authors.id` may lead anywhere.
    const repeatsOwner = stem.length <= wordsOf(owner.name).length
    const isOwnDetail = repeatsOwner && (!isReference || !this.#keysByTable.has(owner))
    return isOwnDetail ? tables.filter((table) => table !== owner) : tables
  }
}

/** In a key of several columns, the one that is named for the table's own rows, as `id` in `(tenant_id, id)`. */
function ownKeyOf(table: Table): Column | undefined {
  const nouns = formsOf(wordsOf(table.name).join(''))
  const name = table.primaryKey?.columns.find((each) =>
    ['', ...nouns].includes(readColumnName(each).stem.join('')),
  )
  return soleKeyColumn(table) ?? (name === undefined ? undefined : columnOf(table, name))
}
