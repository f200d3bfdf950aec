// The user's key maps that hold one table's keys. They are found by SQL, so a generated migration finds those of
// the database where it runs. A map follows if every record of it names this key, or if `--also` names the map.

import { REKEY_PREFIX } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { label, placesIn } from '../../catalog/lookup.js'
import type { Column, Place, Table } from '../../catalog/model.js'
import { throughoutTree } from '../../catalog/partitions.js'
import { type Follower, placesOf } from '../../catalog/references.js'
import { familyOf, integerRange, sameType, textLength } from '../../catalog/types.js'
import { isNamed } from '../draft/own-names.js'
import { bytes, MAPS, recordStep } from '../draft/own-tables.js'
import type { Lookup } from '../draft/reshape.js'
import type { Step } from '../draft/step.js'
import type { AnyRequest } from '../request.js'
import { type MapChoices, readMapChoices } from './choices.js'
import { isAmong, isDistinctive, isUserMap, recordedMaps, recordOf, renewTokens } from './records.js'

/** A key that changes, with the columns that follow it and its own among them. */
export interface ChangingKey extends Place {
  readonly holders: readonly Place[]
}

export function isMappable({ column }: Place): boolean {
  return ['integer', 'uuid', 'text', 'binary'].includes(familyOf(column))
}

export function withHolders(root: Follower): ChangingKey {
  return { table: root.table, column: root.column, holders: placesOf(root) }
}

/** A table from old keys to new ones. */
type KeyPairs = Pick<Lookup, 'name' | 'keys' | 'fields'>

const STORED_KEY: Column = { name: 'internal_key', type: 'text', nullable: false }

/** The maps of each key, in their order. Throws `MIGRATION_REFUSED`. */
export function userMapsOf(catalog: Catalog, request: AnyRequest, keys: readonly ChangingKey[]): UserMaps[] {
  const choices = readMapChoices(catalog, request, [...new Set(keys.map(({ table }) => table))])
  // An entity may stand for a table that inherits the key.
  const whole = keys.map((key) => ({
    ...key,
    holders: key.holders.flatMap((place) => throughoutTree(catalog, place)),
  }))
  const changing = new Set(whole.flatMap(({ holders }) => holders.map(({ column }) => column)))
  return whole.map((key) => new UserMaps(catalog, key, choices, changing))
}

export class UserMaps {
  readonly key: ChangingKey
  readonly choices: MapChoices
  readonly records: readonly string[]
  readonly catalog: Catalog

  readonly #changing: ReadonlySet<Column>
  readonly #declared: readonly string[]

  constructor(catalog: Catalog, key: ChangingKey, choices: MapChoices, changing: ReadonlySet<Column>) {
    this.key = key
    this.choices = choices
    this.records = key.holders.map(recordOf)
    this.catalog = catalog

    this.#changing = changing
    this.#declared = [...choices.declared].flatMap(([name, table]) => (table === key.table ? name : []))
  }

  /** Selects the `name` of each map that follows. One record among `decisive` is enough for that. */
  names(decisive: readonly string[] = []): string {
    const { syntax } = this.catalog
    const count = (records: readonly string[]): string =>
      `count(case when ${isNamed(syntax, 'map', records)} then 1 end)`
    const having = [
      `count(*) = ${count(this.records)}`,
      ...(decisive.length > 0 ? [`${count(decisive)} > 0`] : []),
    ]
    const selects = [
      recordedMaps(syntax, having.join(' or ')),
      ...this.#declared.map((name) => `select ${bytes(syntax, name)}`),
    ]
    // MySQL lets an update read its own table only through a derived one.
    return `select name from (${selects.join(' union ')}) as followed where ${this.#isNotLeft('name')}`
  }

  /** Whether the row `mapping` belongs to a map that follows. */
  follows(mapping: string, decisive?: readonly string[]): string {
    return `${isUserMap(this.catalog.syntax, `${mapping}.map`)} and ${mapping}.map in (${this.names(decisive)})`
  }

  /** A mapping's key as a value of `column`, or null if it is none. */
  keyOf(mapping: string, column: Column = this.key.column): string {
    return this.catalog.syntax.parseKey(`${mapping}.internal_key`, column)
  }

  hasRow(mapping: string, { table, column }: Place = this.key): string {
    const { quote, table: tableName } = this.catalog.syntax
    return `exists (select 1 from ${tableName(table)} as keyed where keyed.${quote(column.name)} = ${this.keyOf(mapping, column)})`
  }

  /**
   * Selects, as `rowless_key`, the mapped keys that no row has. An import may be about to insert the row, so
   * they get new keys as rows do. `column` and `rows` are the key's column and its table as they are when this runs.
   */
  rowless(column: Column = this.key.column, rows: Table = this.key.table): string {
    const { syntax } = this.catalog
    const { table } = this.key
    const key = this.keyOf('k', column)
    const isStale = `exists (select 1 from ${MAPS} as r where r.map = ${bytes(syntax, REKEY_PREFIX + label(table))} and r.external_id = k.internal_key)`
    const conditions = [
      this.follows('k'),
      this.#fits(key, column),
      `not ${this.hasRow('k', { table: rows, column })}`,
      `not ${isStale}`,
      ...this.belongsElsewhere('k', column).map((condition) => `not ${condition}`),
    ]
    return `select distinct ${key} as rowless_key from ${MAPS} as k where ${conditions.join(' and ')}`
  }

  highestRowless(): string {
    return `(select max(rowless_key) from (${this.rowless()}) as rowless)`
  }

  /** The table's keys and the rowless ones, as a source for `from` that has the key's column alone. */
  allKeys(column: Column): string {
    const { quote, table } = this.catalog.syntax
    return `(select ${quote(column.name)} from ${table(this.key.table)} union all ${this.rowless(column)})`
  }

  /** A declared map may serve other tables too. This tells their mappings, and is empty if there can be none. */
  belongsElsewhere(mapping: string, column: Column = this.key.column): string[] {
    if (this.#declared.length === 0) return []
    const isCandidate = ({ table, column: other }: Place): boolean =>
      table.schema === this.key.table.schema &&
      table.primaryKey?.columns[0] === other.name &&
      sameType(other.type, column.type) &&
      !this.#changing.has(other)
    const others = placesIn(this.catalog.tables).filter(isCandidate)
    const rows = others.map((other) => this.hasRow(mapping, other))
    if (rows.length === 0) return []
    return [`(${isDistinctive(this.catalog.syntax, `${mapping}.internal_key`)} and (${rows.join(' or ')}))`]
  }

  /** The step that gives the maps the keys of `lookup`. Where several old keys become one, the mappings become links. */
  follow(lookup: Lookup, keys: 'distinct' | 'merged' = 'distinct'): Step {
    return this.#step(this.rewrite(lookup, this.follows(MAPS), keys))
  }

  /** `follow` for the way back. Nobody can be asked then, so a map that came later is known by its values. */
  followBack(lookup: Lookup): Step {
    const { syntax } = this.catalog
    const byValue = `${isDistinctive(syntax, `${MAPS}.internal_key`)} and ${this.#isNotLeft(`${MAPS}.map`)}`
    const where = `${isUserMap(syntax, `${MAPS}.map`)} and (${byValue} or ${MAPS}.map in (${this.names()}))`
    return this.#step(this.rewrite(lookup, where))
  }

  /** The step for a text column that becomes one of UUIDs, which forgets their letter case. */
  lowerUuids(): Step {
    const { syntax } = this.catalog
    const text = syntax.fromText('internal_key', STORED_KEY)
    const lower = syntax.toText(`lower(${text})`, STORED_KEY)
    return this.#step([
      `update ${MAPS} set internal_key = ${lower}
where ${isUserMap(syntax, 'map')} and ${this.#isNotLeft('map')} and ${syntax.isUuid(text)} and internal_key <> ${lower}
  and (map in (${this.names()}) or ${this.hasRow(MAPS)})`,
    ])
  }

  /** `origin` is negative on the way, so that a new key never meets an equal old one in the unique index. */
  rewrite(lookup: KeyPairs, where: string, keys: 'distinct' | 'merged' = 'distinct'): string[] {
    const { syntax } = this.catalog
    const [from, to] = [lookup.keys[0] as Column, lookup.fields[0] as Column]
    const pair = `from ${lookup.name} as w where w.${from.name} = ${this.keyOf(MAPS, from)}`
    return [
      `update ${MAPS} set origin = ${keys === 'merged' ? 'null' : '-origin'}, internal_key = (select ${syntax.toText(`w.${to.name}`, to)} ${pair})
where ${where} and exists (select 1 ${pair})`,
      `update ${MAPS} set origin = -origin where ${isUserMap(syntax, 'map')} and origin < 0`,
    ]
  }

  /** `rewrite` for an online change, whose table has its new keys by then, in the column `keyName`. */
  rewriteAfterCutOver(lookup: KeyPairs, keyName: string, decisive?: readonly string[]): string[] {
    const { quote, table } = this.catalog.syntax
    const [from, to] = [lookup.keys[0] as Column, lookup.fields[0] as Column]
    const hasRow = `exists (select 1 from ${lookup.name} as w join ${table(this.key.table)} as keyed
  on keyed.${quote(keyName)} = w.${to.name} where w.${from.name} = ${this.keyOf(MAPS)})`
    const where = [
      this.follows(MAPS, decisive),
      ...this.belongsElsewhere(MAPS).map((elsewhere) => `(${hasRow} or not ${elsewhere})`),
    ]
    return this.rewrite(lookup, where.join(' and '))
  }

  #step(rewrite: readonly string[]): Step {
    const reason = `Gives your key maps the new keys of ${label(this.key.table)}.`
    // With its table named, the step has the change stop that table's writers too.
    return {
      ...recordStep(reason, [...rewrite, renewTokens(this.catalog.syntax, this.records)]),
      table: { name: MAPS },
    }
  }

  #isNotLeft(map: string): string {
    return `not (${isAmong(this.catalog.syntax, map, this.choices.left)})`
  }

  #fits(key: string, column: Column): string {
    if (familyOf(column) === 'integer')
      return `${key} between ${integerRange(column, this.catalog).join(' and ')}`
    const isSized = familyOf(column) === 'text' && Number.isFinite(textLength(column))
    return isSized
      ? `${this.catalog.syntax.byteLength('k.internal_key')} <= ${textLength(column)}`
      : `${key} is not null`
  }
}
