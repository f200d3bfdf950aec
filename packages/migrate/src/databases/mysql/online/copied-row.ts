// What a row becomes in its copy, as SQL. The copy, the replay of the log, the triggers and the comparison all take
// their values from here, so they cannot disagree.
import { columnOf, tableAt } from '../../../catalog/lookup.js'
import type { Column, Table } from '../../../catalog/model.js'
import { familyOf, integerRange } from '../../../catalog/types.js'
import type { Value } from '../../../changes/draft/reshape.js'
import { firstOf } from '../../../changes/draft/work-tables.js'
import { NEW_KEY } from '../../../changes/keys/new-keys.js'
import { type KeyChange, meets, readKey, rewritten } from '../../../changes/references/held-keys.js'
import type { FamilyMember, TableFamily } from './family.js'
import { isPairOf, type KeyPairing, workMapsOf } from './work-maps.js'

/** Spells a column of the row in hand. */
export type RowSpelling = (column: string) => string

/** Old keys that a row holds, which a work map must have before the row can be written. */
export interface HeldKey {
  readonly map: KeyPairing
  readonly keys: readonly string[]
  /** Whether the row holds them. */
  readonly isHeld: string
  /** The column of the row that is made from them. */
  readonly column: string
  /** The new key, or null if the map lacks it. */
  readonly found: string
}

export class CopiedRow {
  readonly held: HeldKey[] = []
  readonly #joins: string[] = []
  readonly #family: TableFamily
  readonly #member: FamilyMember
  readonly #row: RowSpelling
  readonly #reads: 'joins' | 'subqueries'

  /** A query over many rows `reads` other tables through joins, and a trigger through subqueries. */
  constructor(family: TableFamily, member: FamilyMember, row: RowSpelling, reads: 'joins' | 'subqueries') {
    this.#family = family
    this.#member = member
    this.#row = row
    this.#reads = reads
  }

  /** What the values that were asked for so far need after their `from`. */
  get joins(): string {
    return this.#joins.join('')
  }

  /** By name: each column of the copy that can be written. */
  values(): Map<string, string> {
    const { before, after, values } = this.#member
    const written = after.columns.filter(
      ({ name, computed }) => !computed && (values.has(name) || columnOf(before, name)),
    )
    return new Map(written.map(({ name }) => [name, this.valueOf(name)]))
  }

  /** Whether the row `alias` of the copy is this one. */
  isAt(alias: string): string {
    const { quote } = this.#family.catalog.syntax
    return this.#member.identity
      .map(({ name }) => `${alias}.${quote(name)} = ${this.valueOf(name)}`)
      .join(' and ')
  }

  valueOf(name: string): string {
    const { syntax } = this.#family.catalog
    const value = this.#member.values.get(name)
    if (!value) return this.#row(name)
    if (value.kind === 'expression') return value.sql(this.#row)
    if (value.kind === 'lookup') return firstOf(value.by.map((by) => this.#lookUp(name, value, by)))
    const changes = value.changes.map((change) => this.#throughMap(value.from, change))
    return rewritten(syntax, { ...value, changes, keepsOtherText: true }, this.#row)
  }

  #lookUp(column: string, { lookup }: Extract<Value, { kind: 'lookup' }>, by: readonly string[]): string {
    const { catalog, draft } = this.#family
    const { quote } = catalog.syntax
    const keys = by.map(this.#row)
    const areSet = keys.map((key) => `${key} is not null`).join(' and ')
    const map = workMapsOf(this.#family).find((each) => each.lookup === lookup)
    if (map) return this.#newKey({ map, keys, column, isHeld: areSet })
    // A reference gains a column of a composite key: a constant, or what the row that it refers to has there.
    const parent = tableAt(catalog, lookup.source) as Table
    const constant = draft.up.valuesOf(parent).get(column)
    if (constant?.kind === 'expression') return `if(${areSet}, ${constant.sql(this.#row)}, null)`
    const isParent = (alias: string): string =>
      (parent.primaryKey?.columns ?? [])
        .map((name, at) => `${alias}.${quote(name)} = ${keys[at]}`)
        .join(' and ')
    return this.#read(catalog.syntax.table(parent), quote(column), isParent)
  }

  #throughMap(holder: Column, change: KeyChange): KeyChange {
    const { catalog } = this.#family
    const map = workMapsOf(this.#family).find(({ root }) => root.column === change.from)
    if (!map) return change
    const key = readKey(catalog.syntax, this.#row(holder.name), holder, change.from)
    // Text may spell a number that no key can be.
    const isKey =
      familyOf(change.from) === 'integer'
        ? `${key} between ${integerRange(change.from, catalog).join(' and ')}`
        : `${key} is not null`
    const isHeld = [isKey, ...(change.where ? [meets(catalog.syntax, change.where, this.#row)] : [])].join(
      ' and ',
    )
    const found = this.#newKey({ map, keys: [key], column: holder.name, isHeld })
    return { ...change, convert: () => found }
  }

  #newKey(wanted: Omit<HeldKey, 'found'>): string {
    const { map, keys, column, isHeld } = wanted
    const known = this.held.find(
      (each) => each.map.name === map.name && each.column === column && each.isHeld === isHeld,
    )
    if (known) return known.found
    const found = this.#read(map.name, NEW_KEY, (alias) => isPairOf(map, alias, keys))
    this.held.push({ ...wanted, found })
    return found
  }

  /** In a trigger, a table that is also written must be read under another name, or the read locks as a write does. */
  #read(table: string, field: string, matches: (alias: string) => string): string {
    if (this.#reads === 'subqueries') return `(select m.${field} from ${table} as m where ${matches('m')})`
    const alias = `m${this.#joins.length + 1}`
    this.#joins.push(`\nleft join ${table} as ${alias} on ${matches(alias)}`)
    return `${alias}.${field}`
  }
}

/** Whether two values of a column differ in any byte, whatever its collation takes for equal. */
export function differsExactly(column: Column, a: string, b: string): string {
  const exact = (value: string): string => (column.collation ? `cast(${value} as binary)` : value)
  return `not (${exact(a)} <=> ${exact(b)})`
}
