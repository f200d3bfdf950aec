/**
 * Drizzle builds an insert without waiting, and a key may have to be waited for. So each missing key, and each
 * first version that may not be 1, becomes a placeholder, whose value is made whenever the statement runs.
 */

import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import {
  copyRow,
  isMissing,
  type KeyField,
  keyCanReturn,
  type Row,
  runSync,
  shallowCopy,
  type Task,
  wait,
} from '@keywright/sql/internal'
import { type Column, getTableColumns, is, Placeholder, SQL, sql, type Table } from 'drizzle-orm'
import {
  type Declared,
  declaredAs,
  type KeyDeclaration,
  type VersionDeclaration,
  versionOf,
} from '../columns/declaration.js'
import { handleFor, type OpenHandle } from '../handles.js'
import { OWN_PLACEHOLDER, type Values } from '../hooks/prepared.js'
import {
  contentOf,
  insertedCellOf,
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
  /** The name of its placeholder. */
  readonly name: string
}

/** What an insert has to know of its table. */
interface InsertedColumns {
  /** The keys that the database does not make. */
  readonly keys: readonly Declared<KeyDeclaration>[]
  /** The properties that derived keys are made of. */
  readonly sources: readonly string[]
  /** Those of them whose default is known here: a derived key has to see what its row is going to get. */
  readonly defaults: readonly Pick<Gap, 'property' | 'column'>[]
  /** The properties of the keys and their sources. */
  readonly inputs: readonly string[]
  readonly version: Declared<VersionDeclaration> | undefined
}

const knownColumns = new WeakMap<Table, InsertedColumns>()

function readColumns(table: Table): InsertedColumns {
  const keys = declaredAs(table, 'key').filter(({ column }) => column.defaultFn)
  const keyProperties = keys.map(({ property }) => property)
  const sources = keys.flatMap(({ declaration }) => derivedFrom(declaration.strategy))
  const defaults = sources.flatMap((property) => {
    const column = getTableColumns(table)[property]
    if (!column?.hasDefault || keyProperties.includes(property) || is(column.default, SQL)) return []
    return (column.defaultFn ?? column.default) === undefined ? [] : { property, column }
  })
  const columns = {
    keys,
    sources,
    defaults,
    inputs: [...keyProperties, ...sources],
    version: versionOf(table),
  }
  knownColumns.set(table, columns)
  return columns
}

function derivedFrom(strategy: Strategy): readonly string[] {
  const { source } = definitionOf(strategy)
  return source.kind === 'derived' ? source.fields : []
}

/** The first version of a row whose key cannot have been used before. It needs no parameter. */
const VERSION_ONE: SQL = sql.raw('1')

/** The rows of one insert. */
export class NewRows {
  readonly #builder: WriteBuilder
  readonly #given: readonly Row[]
  readonly #columns: InsertedColumns
  readonly #checked: boolean
  readonly #gaps: Gap[] = []
  /** The rows that get `VERSION_ONE`. */
  readonly #atVersionOne: number[] = []
  /** Whether a given key is needed in the spelling to store: to derive another, or to pass it on in a gap. */
  #spells: boolean

  /** `checked` if a version in the row is the one that an upsert expects, and not the new row's. */
  constructor(builder: WriteBuilder, handle: OpenHandle | undefined, checked: boolean) {
    const { table } = builder.config
    this.#builder = builder
    this.#given = rowsOfInsert(builder.config)
    this.#columns = knownColumns.get(table) ?? readColumns(table)
    this.#checked = checked
    const { keys, sources, defaults, version } = this.#columns
    this.#spells = sources.length > 0
    const startsAtOne = version && handle?.owns(builder) && !keyCanReturn(handle.model(table), true)
    for (let row = 0; row < this.#given.length; row++) {
      const cells = this.#given[row] as Row
      for (const each of keys) {
        const key = contentOf(cells[each.property])
        // The caller's own placeholder may get no value either.
        const isOpen = is(key, Placeholder)
        if (isMissing(key) || isOpen) this.#addGap(row, each)
        this.#spells ||= isOpen
      }
      for (const each of defaults) if (contentOf(cells[each.property]) === undefined) this.#addGap(row, each)
      if (!version) continue
      const cell = cells[version.property]
      const lacksVersion = isMissing(contentOf(cell))
      if (lacksVersion && startsAtOne && !checked) this.#atVersionOne.push(row)
      else if (lacksVersion || checked || isPlain(cell)) this.#addGap(row, version)
    }
  }

  /** The insert with a placeholder in each gap. */
  withPlaceholders(): WriteBuilder {
    return this.#with((gap) => new Placeholder(gap.name))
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
      if (!handle.started) yield* handle.ready(session.inTransaction)
      if (this.#spells) rows = yield* wait(keys.spellings.ofNewRows(model, rows, session))
      yield* keys.fill(model, rows, session)
    } else {
      yield* this.#fillFromStock(rows, handle)
    }
    const values: Values = shallowCopy(given)
    for (const gap of this.#gaps) values[gap.name] = valueFor(gap, rows)
    return { rows, values }
  }

  /** The insert with a value in each gap, for a caller that cannot wait. */
  withKeysInHand(): WriteBuilder {
    const rows = this.#read(undefined)
    runSync(this.#fillFromStock(rows, handleFor(this.#builder, this.#builder.config.table)))
    return this.#with((gap) => valueFor(gap, rows))
  }

  #addGap(row: number, { property, column }: Pick<Gap, 'property' | 'column'>): void {
    this.#gaps.push({ row, property, column, name: OWN_PLACEHOLDER + this.#gaps.length })
  }

  #with(content: (gap: Gap) => unknown): WriteBuilder {
    if (this.#gaps.length + this.#atVersionOne.length === 0) return rewritten(this.#builder, {})
    const version = this.#columns.version?.property as string
    const values = this.#given.map(copyRow)
    for (const gap of this.#gaps)
      (values[gap.row] as Row)[gap.property] = insertedCellOf(content(gap), gap.column)
    for (const row of this.#atVersionOne) (values[row] as Row)[version] = VERSION_ONE
    const listed = this.#builder.config.columnList
    if (!listed) return rewritten(this.#builder, { values })
    const added = [
      ...this.#gaps.map((gap) => gap.property),
      ...(this.#atVersionOne.length > 0 ? [version] : []),
    ]
    return rewritten(this.#builder, { values, columnList: [...new Set([...listed, ...added])] })
  }

  /** As much of each row as its keys and version depend on. */
  #read(values: Values | undefined): Row[] {
    const { inputs, defaults, version } = this.#columns
    const read = (cell: unknown): unknown => (values ? valueIn(cell, values) : contentOf(cell))
    const rows = this.#given.map((cells) => {
      const row: Row = {}
      for (const name of inputs) row[name] = read(cells[name])
      if (!version || this.#checked) return row
      const given = read(cells[version.property])
      // No write could expect a negative version, of which drizzle-seed makes many.
      row[version.property] = typeof given === 'number' && given < 0 ? undefined : given
      return row
    })
    for (const { row, property, column } of defaults.length > 0 ? this.#gaps : []) {
      if (property === version?.property || !defaults.some((each) => each.property === property)) continue
      ;(rows[row] as Row)[property] = column.defaultFn ? column.defaultFn() : column.default
    }
    return rows
  }

  /** Takes only keys that are in hand. Without a handle of its own, a database gets the column's default. */
  *#fillFromStock(rows: readonly Row[], handle: OpenHandle | undefined): Task<void> {
    const model = handle?.model(this.#builder.config.table)
    const own = handle?.owns(this.#builder) ? handle.engine.keys : undefined
    for (const row of rows) {
      for (const { property, column, declaration } of this.#columns.keys) {
        if (!isMissing(row[property]) || (model && derivedFrom(declaration.strategy).length > 0)) continue
        const field = model?.keys.find((key) => key.property === property) as KeyField
        row[property] = own && model ? own.inHand(model, field) : column.defaultFn?.()
      }
    }
    if (!handle || !model) return
    const { keys } = handle.engine
    if (this.#columns.sources.length > 0) yield* keys.fill(model, rows, handle.sessions.beside(this.#builder))
    const version = this.#columns.version?.property
    if (version === undefined) return
    for (const row of rows)
      if (isMissing(row[version]) || row[version] === 1) row[version] = keys.firstVersion(model)
  }
}

/** Only a version can still be missing, and then starts at the column's default. */
function valueFor({ row, property, column }: Gap, rows: readonly Row[]): unknown {
  return rows[row]?.[property] ?? column.default
}
