// Reads a bounded sample of a table. A small table is read whole. A large one is read at its start, at its end
// and at evenly spaced places, so that keys in only the newest rows, or in one stretch of them, still show.

import type { TextRow } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { label } from '../../catalog/lookup.js'
import type { Column, Table } from '../../catalog/model.js'
import type { Syntax } from '../../catalog/syntax.js'
import { databases } from '../../databases/index.js'
import type { Sampling } from '../../databases/sampling.js'

/** Runs a query on the tables that `about` names, and gives `undefined` if the database refuses it. */
export type TryQuery = (about: string, sql: string) => Promise<readonly TextRow[] | undefined>

/** Values as text. A column that cannot be read has no entry. */
export type SampledRow = ReadonlyMap<Column, string | null>

export interface Sample {
  readonly rows: readonly SampledRow[]
  readonly unreadable: ReadonlySet<Column>
}

const FIRST_ROWS = 1000
/** How far to look for the values of a column that is nearly all null, or into a table that has no index. */
const DEEP_ROWS = 50_000

export class Sampler {
  readonly syntax: Syntax
  readonly sampling: Sampling
  readonly read: TryQuery

  constructor(catalog: Catalog, read: TryQuery) {
    this.syntax = catalog.syntax
    this.sampling = databases[catalog.dialect].sampling(catalog)
    this.read = read
  }

  /** `sparse` are the columns whose values are looked for further, if the sample holds only nulls. */
  async sample(table: Table, wanted: readonly Column[], sparse: readonly Column[]): Promise<Sample> {
    const from = `${this.syntax.table(table)} as t`
    const start = [`${from} limit ${FIRST_ROWS}`]
    let columns = table.filtered ? [] : wanted
    let rows = await this.#rows(table, columns, start)
    if (!rows) {
      columns = await this.#readable(table, columns)
      rows = await this.#rows(table, columns, start)
    }
    if (!rows) return { rows: [], unreadable: new Set(wanted) }
    const unreadable = new Set(wanted.filter((column) => !columns.includes(column)))
    if (rows.length < FIRST_ROWS) return { rows, unreadable }

    const slices = await this.sampling.slices(table, (sql) => this.read(label(table), sql))
    const sliced = slices.map((slice) => `${from} ${slice}`)
    const further =
      (await this.#rows(table, columns, sliced)) ??
      (await this.#rows(table, columns, await this.#thinned(table, columns)))
    if (!further) return { rows, unreadable: new Set(wanted) }
    const all = [...rows, ...further]
    const empty = sparse.filter((column) => all.every((row) => row.get(column) === null))
    return { rows: [...all, ...(await this.#rowsWithValues(table, columns, empty))], unreadable }
  }

  /** Where no slice can be read: every fiftieth of the first rows, and the last of them. */
  async #thinned(table: Table, columns: readonly Column[]): Promise<string[]> {
    const deep = this.#deep(table, columns)
    const [counted] = (await this.read(label(table), `select count(*) as n from ${deep}`)) ?? []
    const lastAt = Math.max(0, Number(counted?.n ?? 0) - FIRST_ROWS)
    return [
      `(select t.*, row_number() over () as keywright_row from ${deep}) as t where keywright_row % 50 = 0`,
      `${this.syntax.table(table)} as t limit ${FIRST_ROWS} offset ${lastAt}`,
    ]
  }

  #deep(table: Table, columns: readonly Column[]): string {
    const names = columns.map(({ name }) => this.syntax.quote(name)).join(', ')
    return `(select ${names} from ${this.syntax.table(table)} limit ${DEEP_ROWS}) as t`
  }

  /** One pass tells which of the empty columns have any value, as most have none at all. */
  async #rowsWithValues(
    table: Table,
    columns: readonly Column[],
    empty: readonly Column[],
  ): Promise<SampledRow[]> {
    if (empty.length === 0) return []
    const value = ({ name }: Column): string => `t.${this.syntax.quote(name)}`
    const counts = empty.map((column, at) => `count(${value(column)}) as c${at}`).join(', ')
    const [found] = (await this.read(label(table), `select ${counts} from ${this.#deep(table, empty)}`)) ?? []
    const sources = empty
      .filter((_, at) => Number(found?.[`c${at}`]) > 0)
      .map((column) => `${this.#deep(table, columns)} where ${value(column)} is not null limit 100`)
    return (await this.#rows(table, columns, sources)) ?? []
  }

  /** A grant may cover some columns only. */
  async #readable(table: Table, columns: readonly Column[]): Promise<Column[]> {
    const readable: Column[] = []
    for (const column of columns.length > 1 ? columns : []) {
      if (await this.#rows(table, [column], [`${this.syntax.table(table)} as t limit 0`]))
        readable.push(column)
    }
    return readable
  }

  /** Each source is what follows `from`, and calls its rows `t`. */
  async #rows(
    table: Table,
    columns: readonly Column[],
    sources: readonly string[],
  ): Promise<SampledRow[] | undefined> {
    if (columns.length === 0 || sources.length === 0) return undefined
    const values = columns
      .map((column, at) => `${this.sampling.asText(`t.${this.syntax.quote(column.name)}`, column)} as c${at}`)
      .join(', ')
    const selects = sources.map((source) => `select * from (select ${values} from ${source}) as sampled`)
    const rows = await this.read(label(table), selects.join('\nunion all '))
    return rows?.map((row) => new Map(columns.map((column, at) => [column, row[`c${at}`] ?? null])))
  }
}
