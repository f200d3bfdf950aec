/**
 * A text column can hold a key in a spelling that is not the canonical one, such as a UUID in capitals from
 * before Keywright. That row must stay reachable, and references to it must match it. So a spelling that is
 * not canonical is looked up first: it is kept if it is stored, and made canonical if it is not.
 */
import type { KeyValue, Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { Session } from '../connection.js'
import { readColumnFacts } from '../dialect/column-facts.js'
import { quoteTable } from '../dialect/dialect.js'
import type { EntityModel, Host, KeyColumn } from '../host.js'
import { copyWith, type Row } from '../row.js'
import { join, raw, sql } from '../statement.js'
import { type Awaitable, run, type Task, wait } from '../task.js'
import { canonicalKey, holdsIntegers, isCanonical, keyColumnOf } from './canonical.js'

/** A filter must match its own column. A value that is written must match the key that it refers to. */
export type KeyUse = 'filter' | 'value'

/** Gives the spelling to send. Throws as `canonicalKey` does. */
export type Spell = (column: KeyColumn, value: unknown, use: KeyUse) => unknown

/** The spellings that one column was given in one use. */
interface Doubt {
  readonly column: KeyColumn
  readonly use: KeyUse
  readonly spellings: Set<string>
}

type KeyProperty = { readonly property: string; readonly column: KeyColumn; readonly primary: boolean }

/** D1 takes no more parameters. */
const SPELLINGS_PER_READ = 100

/** All versions of UUID share one format, so their strategies count as one here. */
function formatOf(strategy: Strategy): string {
  return definitionOf(strategy).column.kind === 'uuid' ? 'uuid' : strategy.name
}

export class Spellings<Tx> {
  readonly #host: Host<Tx>
  readonly #properties = new WeakMap<EntityModel<Tx>, readonly KeyProperty[]>()
  /** The columns whose type has one spelling for each key. */
  readonly #typedColumns = new Set<string>()

  constructor(host: Host<Tx>) {
    this.#host = host
  }

  /**
   * Runs `rewrite`, which calls `spell` for each key and has no other effect. If a spelling has to be looked
   * up, it is run a second time. Otherwise the result comes at once, and costs no statement.
   */
  apply<T>(session: () => Session<Tx>, rewrite: (spell: Spell) => T): Awaitable<T> {
    let doubts: Map<string, Doubt> | undefined
    const result = rewrite((column, value, use) => {
      const key = canonicalKey(column, value)
      if (key === value || typeof value !== 'string' || holdsIntegers(column)) return key
      const name = `${use} ${this.#nameOf(column)}`
      doubts ??= new Map()
      const doubt = doubts.get(name) ?? { column, use, spellings: new Set() }
      doubts.set(name, doubt)
      doubt.spellings.add(value)
      return key
    })
    return doubts ? run(this.#settle(doubts, session(), rewrite)) : result
  }

  ofFilter(model: EntityModel<Tx>, filter: Row, session: Session<Tx>): Awaitable<Row> {
    return this.apply(
      () => session,
      (spell) => this.#spellRow(model, filter, spell, () => 'filter'),
    )
  }

  /** The primary key among the changes names the row, as it does in a filter. */
  ofChanges(model: EntityModel<Tx>, changes: Row, session: Session<Tx>): Awaitable<Row> {
    return this.apply(
      () => session,
      (spell) => this.#spellRow(model, changes, spell, (primary) => (primary ? 'filter' : 'value')),
    )
  }

  ofNewRows(model: EntityModel<Tx>, rows: readonly Row[], session: Session<Tx>): Awaitable<Row[]> {
    return this.apply(
      () => session,
      (spell) => rows.map((row) => this.#spellRow(model, row, spell, () => 'value')),
    )
  }

  /** A key of a strategy, or an older id that a row of an entity with such keys has. Throws as `parse` does. */
  *ofStrategy(strategy: Strategy, key: unknown, session: Session<Tx>): Task<KeyValue> {
    const mayBeOld =
      typeof key === 'string' &&
      !key.includes('\0') &&
      !holdsIntegers({ strategy }) &&
      !isCanonical(strategy, key)
    for (const holder of mayBeOld ? this.#keysOfFormat(strategy) : []) {
      const stored = yield* this.#storedIn(holder, [key as string], session)
      if (stored.includes(key)) return key as string
    }
    return strategy.parse(key)
  }

  /** The row itself if nothing changes, and else a copy. */
  #spellRow(model: EntityModel<Tx>, row: Row, spell: Spell, useOf: (primary: boolean) => KeyUse): Row {
    let spelled = row
    for (const { property, column, primary } of this.#propertiesOf(model)) {
      const key = spell(column, row[property], useOf(primary))
      if (key !== row[property]) spelled = copyWith(spelled, property, key)
    }
    return spelled
  }

  #propertiesOf(model: EntityModel<Tx>): readonly KeyProperty[] {
    const known = this.#properties.get(model)
    if (known) return known
    const properties = [...model.keys, ...(model.references ?? [])].map((field) => ({
      property: field.property,
      column: keyColumnOf(model, field),
      primary: model.primaryKey.some((part) => part.property === field.property),
    }))
    this.#properties.set(model, properties)
    return properties
  }

  *#settle<T>(
    doubts: ReadonlyMap<string, Doubt>,
    session: Session<Tx>,
    rewrite: (spell: Spell) => T,
  ): Task<T> {
    const stored = new Map<string, Set<unknown>>()
    for (const [name, { column, use, spellings }] of doubts) {
      const found = new Set<unknown>()
      for (const holder of this.#holders(column, use)) {
        const wanted = [...spellings].filter((spelling) => !found.has(spelling))
        for (const spelling of yield* this.#storedIn(holder, wanted, session)) found.add(spelling)
      }
      stored.set(name, found)
    }
    return rewrite((column, value, use) =>
      stored.get(`${use} ${this.#nameOf(column)}`)?.has(value) ? value : canonicalKey(column, value),
    )
  }

  /** The columns in which a spelling counts as stored. */
  #holders(column: KeyColumn, use: KeyUse): KeyColumn[] {
    const { target } = column
    if (use === 'filter' || target === undefined) return [column]
    if (target !== 'unknown') return [target]
    return [...this.#keysOfFormat(column.strategy), column]
  }

  #keysOfFormat(strategy: Strategy): KeyColumn[] {
    const keys = this.#host.entities.flatMap((model) => model.keys.map((field) => keyColumnOf(model, field)))
    return keys.filter((key) => formatOf(key.strategy) === formatOf(strategy))
  }

  *#storedIn(holder: KeyColumn, spellings: readonly string[], session: Session<Tx>): Task<unknown[]> {
    const { dialect } = this.#host
    if (spellings.length === 0 || this.#typedColumns.has(this.#nameOf(holder))) return []
    const facts = yield* readColumnFacts(dialect, session, holder.table, holder.column)
    if (!facts) return []
    if (/^(uuid|binary\(16\))$/i.test(facts.type)) {
      this.#typedColumns.add(this.#nameOf(holder))
      return []
    }
    const column = raw(dialect.quote(holder.column))
    const stored: unknown[] = []
    for (let start = 0; start < spellings.length; start += SPELLINGS_PER_READ) {
      const rows = yield* wait(
        session.query(sql`
          select distinct ${dialect.asText(column)} as spelling from ${raw(quoteTable(dialect, holder.table))}
          where ${column} in (${join(spellings.slice(start, start + SPELLINGS_PER_READ))})`),
      )
      for (const row of rows) stored.push(row.spelling)
    }
    return stored
  }

  #nameOf({ table, column }: KeyColumn): string {
    return `${quoteTable(this.#host.dialect, table)}.${column}`
  }
}
