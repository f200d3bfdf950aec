import type { Dialect } from '@keywright/sql/internal'
import type { ModelInfo } from '../declaration/schema-info.js'
import type { ResultSet, SqlQuery } from './adapter-types.js'
import { insertAt, PLACEHOLDER, QUOTED_NAME, unquote, updateOf } from './sql-text.js'

const ASSIGNMENT = `\\s*${QUOTED_NAME}\\s*=\\s*${PLACEHOLDER}\\s*`
const PLAIN_ASSIGNMENTS = new RegExp(`^${ASSIGNMENT}(?:,${ASSIGNMENT})*$`)
const NAMES = new RegExp(QUOTED_NAME, 'g')

const keyText = (parts: readonly unknown[]): string => JSON.stringify(parts.map(String).sort())

/** The primary key of a result's first row, for `Relink.key`. */
export function firstKey(model: ModelInfo, { columnNames, rows: [row] }: ResultSet): string {
  return keyText(model.primaryKey.map((field) => row?.[columnNames.indexOf(model.columns[field] as string)]))
}

export interface Relink {
  readonly model: ModelInfo
  /** The primary key, if the statement writes one row by it. */
  readonly key: string
  /** The statement with the version raised too. */
  readonly raised: SqlQuery
}

/**
 * Recognises the updates by which Prisma sets foreign keys for `connect`, `disconnect`, `set` and
 * emulated referential actions. They take no data from the caller, so the extension cannot raise the version.
 * If Prisma wrote its updates in a way that `updateOf` does not know, every checked one would be refused.
 */
export class Relinks {
  readonly #dialect: Dialect
  readonly #models: readonly ModelInfo[]

  constructor(dialect: Dialect, models: readonly ModelInfo[]) {
    this.#dialect = dialect
    this.#models = models.filter((model) => model.version && foreignKeyColumns(model).length > 0)
  }

  recognise(query: SqlQuery, code: string): Relink | undefined {
    const update = this.#models.length > 0 ? updateOf(code) : undefined
    if (!update || !PLAIN_ASSIGNMENTS.test(update.assignments)) return undefined
    const { qualified, schema, table, assignments, end } = update
    const model = this.#models.find(
      (each) => each.table === table && (!each.schema || each.schema === schema),
    )
    if (!model?.version) return undefined
    const version = model.columns[model.version.field] as string
    const columns = (assignments.match(NAMES) ?? []).map(unquote)
    const filter = code.slice(end)
    const relinks = foreignKeyColumns(model).some((column) => columns.includes(column))
    if (!relinks || columns.includes(version) || !filter.includes(`${qualified}.`)) return undefined
    const name = this.#dialect.quote(version)
    return {
      model,
      key: keyText(query.args.slice(columns.length)),
      raised: { ...query, sql: insertAt(query.sql, end, `, ${name} = ${qualified}.${name} + 1`) },
    }
  }
}

function foreignKeyColumns({ relations, columns }: ModelInfo): string[] {
  return Object.values(relations)
    .filter((relation) => relation.holder === 'this')
    .flatMap((relation) => relation.pairs.map(([here]) => columns[here] as string))
}
