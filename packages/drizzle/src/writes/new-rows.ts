/**
 * Drizzle builds an insert without waiting, and a key may have to be waited for. So each missing key and each
 * first version becomes a placeholder, whose value is made whenever the statement runs.
 */

import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import {
  isMissing,
  type KeyField,
  type Row,
  runSync,
  shallowCopy,
  type Task,
  wait,
} from '@keywright/sql/internal'
import { type Column, getTableColumns, is, Placeholder, SQL, sql } from 'drizzle-orm'
import { type Declared, declaredAs, type KeyDeclaration, versionOf } from '../columns/declaration.js'
import { handleFor, type OpenHandle } from '../handles.js'
import { OWN_PLACEHOLDER, type Values } from '../hooks/prepared.js'
import {
  cellOf,
  contentOf,
  isPlain,
  rewritten,
  rowsOfInsert,
  valueIn,
  type WriteBuilder,
} from '../hooks/write-builder.js'

/** A cell that Keywright fills in. */
interface Gap {
  readonly row: number
  readonly property: string
  readonly column: Column
}

function derivedFrom(strategy: Strategy): readonly string[] {
  const { source } = definitionOf(strategy)
  return source.kind === 'derived' ? source.fields : []
}

/** The rows of one insert. */
export class NewRows {
  readonly #builder: WriteBuilder
  readonly #given: readonly Row[]
  /** The keys that the database does not make. */
  readonly #keys: readonly Declared<KeyDeclaration>[]
  /** The properties that derived keys are made of. */
  readonly #sources: readonly string[]
  readonly #version: string | undefined
  readonly #checked: boolean
  readonly #gaps: Gap[] = []
  /** Whether a given key is needed in the spelling to store: to derive another, or to pass it on in a gap. */
  #spells: boolean

  /** `checked` if a version in the row is the one that an upsert expects, and not the new row's. */
  constructor(builder: WriteBuilder, checked: boolean) {
    const { table } = builder.config
    const version = versionOf(table)
    this.#builder = builder
    this.#given = rowsOfInsert(builder.config)
    this.#keys = declaredAs(table, 'key').filter(({ column }) => column.defaultFn)
    this.#sources = this.#keys.flatMap(({ declaration }) => derivedFrom(declaration.strategy))
    this.#version = version?.property
    this.#checked = checked
    this.#spells = this.#sources.length > 0
    const defaults = this.#sources.flatMap((property) => {
      const column = getTableColumns(table)[property]
      return column?.hasDefault && !this.#isKey(property) && !is(column.default, SQL)
        ? { property, column }
        : []
    })
    for (const [row, cells] of this.#given.entries()) {
      for (const { property, column } of this.#keys) {
        const key = contentOf(cells[property])
        // The caller's own placeholder may get no value either.
        if (isMissing(key) || is(key, Placeholder)) this.#gaps.push({ row, property, column })
        this.#spells ||= is(key, Placeholder)
      }
      // A derived key has to see the default that its row is going to get.
      for (const { property, column } of defaults) {
        const known = column.defaultFn ?? column.default
        if (known !== undefined && contentOf(cells[property]) === undefined)
          this.#gaps.push({ row, property, column })
      }
      const cell = version && cells[version.property]
      if (version && (checked || isPlain(cell) || isMissing(contentOf(cell))))
        this.#gaps.push({ row, ...version })
    }
  }

  /** The insert with a placeholder in each gap. */
  withPlaceholders(): WriteBuilder {
    return this.#with((_gap, at) => sql.placeholder(OWN_PLACEHOLDER + at))
  }

  /** The rows for one run, and the caller's values with those of the gaps. Waits for start-up and for leases. */
  *fill(given: Values): Task<{ rows: readonly Row[]; values: Values }> {
    const builder = this.#builder
    const handle = handleFor(builder, builder.config.table)
    let rows = this.#read(given)
    if (handle?.owns(builder)) {
      const { keys } = handle.engine
      const model = handle.model(builder.config.table)
      const session = handle.sessions.at(builder)
      yield* handle.ready(session.inTransaction)
      if (this.#spells) rows = yield* wait(keys.spellings.ofNewRows(model, rows, session))
      yield* keys.fill(model, rows, session)
    } else {
      yield* this.#fillFromStock(rows, handle)
    }
    const values: Values = shallowCopy(given)
    for (const [at, gap] of this.#gaps.entries()) values[OWN_PLACEHOLDER + at] = valueFor(gap, rows)
    return { rows, values }
  }

  /** The insert with a value in each gap, for a caller that cannot wait. */
  withKeysInHand(): WriteBuilder {
    const rows = this.#read(undefined)
    runSync(this.#fillFromStock(rows, handleFor(this.#builder, this.#builder.config.table)))
    return this.#with((gap) => valueFor(gap, rows))
  }

  #isKey(property: string): boolean {
    return this.#keys.some((key) => key.property === property)
  }

  #with(content: (gap: Gap, at: number) => unknown): WriteBuilder {
    if (this.#gaps.length === 0) return rewritten(this.#builder, {})
    const values = this.#given.map((row) => ({ ...row }))
    for (const [at, gap] of this.#gaps.entries()) {
      ;(values[gap.row] as Row)[gap.property] = cellOf(content(gap, at), gap.column)
    }
    const listed = this.#builder.config.columnList
    const columnList = listed && [...new Set([...listed, ...this.#gaps.map((gap) => gap.property)])]
    return rewritten(this.#builder, { values, columnList })
  }

  /** As much of each row as its keys and version depend on. */
  #read(values: Values | undefined): Row[] {
    const version = this.#version
    const properties = [...this.#keys.map(({ property }) => property), ...this.#sources]
    if (version !== undefined && !this.#checked) properties.push(version)
    const rows = this.#given.map((cells) => {
      const row: Row = {}
      for (const name of properties)
        row[name] = values ? valueIn(cells[name], values) : contentOf(cells[name])
      // No write could expect a negative version, of which drizzle-seed makes many.
      if (version !== undefined && typeof row[version] === 'number' && row[version] < 0)
        row[version] = undefined
      return row
    })
    for (const { row, property, column } of this.#sources.length > 0 ? this.#gaps : []) {
      if (this.#isKey(property) || property === version) continue
      ;(rows[row] as Row)[property] = column.defaultFn ? column.defaultFn() : column.default
    }
    return rows
  }

  /** Takes only keys that are in hand. Without a handle of its own, a database gets the column's default. */
  *#fillFromStock(rows: readonly Row[], handle: OpenHandle | undefined): Task<void> {
    const model = handle?.model(this.#builder.config.table)
    const own = handle?.owns(this.#builder) ? handle.engine.keys : undefined
    for (const row of rows) {
      for (const { property, column, declaration } of this.#keys) {
        if (!isMissing(row[property]) || (model && derivedFrom(declaration.strategy).length > 0)) continue
        const field = model?.keys.find((key) => key.property === property) as KeyField
        row[property] = own && model ? own.inHand(model, field) : column.defaultFn?.()
      }
    }
    if (!handle || !model) return
    const { keys } = handle.engine
    if (this.#sources.length > 0) yield* keys.fill(model, rows, handle.sessions.beside(this.#builder))
    const version = this.#version
    if (version === undefined) return
    for (const row of rows)
      if (isMissing(row[version]) || row[version] === 1) row[version] = keys.firstVersion(model)
  }
}

/** Only a version can still be missing, and then starts at the column's default. */
function valueFor({ row, property, column }: Gap, rows: readonly Row[]): unknown {
  return rows[row]?.[property] ?? column.default
}
