import type { Strategy } from '@keywright/core'
import { holdsUsersRows } from '../catalog/bookkeeping.js'
import type { Catalog } from '../catalog/catalog.js'
import { label, placesIn, soleKeyColumn, tableAt } from '../catalog/lookup.js'
import type { Column, Place, Table } from '../catalog/model.js'
import { treeOf } from '../catalog/partitions.js'
import { type Follower, followKey, type Link, linksOf, placesOf } from '../catalog/references.js'
import type { Syntax } from '../catalog/syntax.js'
import type { Examining } from '../databases/examining.js'
import { databases } from '../databases/index.js'
import type { ColumnName, ProjectFacts } from './model.js'
import type { Records } from './read/own-records.js'
import type { ProbeReader } from './read/reader.js'

/** A column that refers to another. */
export interface LinkedColumns {
  readonly from: Place
  readonly to: Place
}

/** A database's schema beside what its records and its project say. */
export class Examination {
  readonly catalog: Catalog
  readonly syntax: Syntax
  readonly database: Examining
  readonly reader: ProbeReader
  readonly records: Records
  readonly project: ProjectFacts
  readonly links: readonly Link[]
  /** The user's own tables, but for partitions and those that an unfinished change is working on. */
  readonly tables: readonly Table[]
  readonly pairs: readonly LinkedColumns[]
  readonly #referring: ReadonlySet<Column>
  readonly #declared: ReadonlyMap<Column | undefined, Strategy>

  constructor(catalog: Catalog, reader: ProbeReader, records: Records, project: ProjectFacts) {
    this.catalog = catalog
    this.syntax = catalog.syntax
    this.database = databases[catalog.dialect].examining(catalog)
    this.reader = reader
    this.records = records
    this.project = project
    this.links = linksOf(catalog, project.references)
    const pairs = this.links.flatMap(({ table, columns, target, targetColumns }) =>
      columns.flatMap((column, at) => {
        const from = this.placeAt({ table, column })
        const to = this.placeAt({ table: target, column: targetColumns[at] ?? '' })
        return from && to ? { from, to } : []
      }),
    )
    const own = new Set(
      catalog.tables.filter((table) => holdsUsersRows(table) && !records.changing.has(label(table))),
    )
    this.tables = [...own]
    this.pairs = pairs.filter(({ from, to }) => own.has(from.table) && own.has(to.table))
    this.#referring = new Set(pairs.map(({ from }) => from.column))
    this.#declared = new Map(project.keys.map((key) => [this.placeAt(key)?.column, key.strategy]))
  }

  placeAt(name: ColumnName): Place | undefined {
    const table = tableAt(this.catalog, name.table)
    const column = table?.columns.find((each) => each.name === name.column)
    return table && column && { table, column }
  }

  /** The strategy that the project declares for a column. */
  declared({ column }: Place): Strategy | undefined {
    return this.#declared.get(column)
  }

  /** The columns in which keys originate: of primary keys, generated or declared, and not copied from elsewhere. */
  keys(): Place[] {
    return placesIn(this.tables)
      .filter((place) => inPrimaryKey(place) || place.column.generator || this.#declared.has(place.column))
      .filter(({ column }) => !column.inherited && !this.#referring.has(column))
  }

  /** A column and all that hold its values. */
  holders(place: Place): Follower[] {
    return placesOf(followKey(this.catalog, this.links, place))
  }
}

/** Whether a command can change these columns. It refuses one by which a table is partitioned, for one. */
export function areChangeable({ catalog }: Examination, places: readonly Place[]): boolean {
  return places.every(({ table, column }) =>
    treeOf(catalog, table).every(
      (each) => !each.obstacle && !each.partitionKey?.columns.includes(column.name),
    ),
  )
}

export function inPrimaryKey({ table, column }: Place): boolean {
  return table.idColumn === column.name || table.primaryKey?.columns.includes(column.name) === true
}

export function isWholeKey({ table, column }: Place): boolean {
  return soleKeyColumn(table)?.name === column.name
}
