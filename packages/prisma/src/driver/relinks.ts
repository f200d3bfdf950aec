import type { Dialect } from '@keywright/sql/internal'
import type { ModelInfo } from '../declaration/schema-info.js'
import { QUOTED_NAME, type ResultSet, type SqlQuery } from './adapter-types.js'

const ASSIGNMENT = `${QUOTED_NAME} = (?:\\$\\d+|\\?)`
const PLAIN_UPDATE = new RegExp(
  `^UPDATE ((?:(${QUOTED_NAME})\\.)?(${QUOTED_NAME})) SET (${ASSIGNMENT}(?:, ${ASSIGNMENT})*)(?= WHERE )`,
)
const NAMES = new RegExp(QUOTED_NAME, 'g')

const unquote = (name: string): string =>
  name.slice(1, -1).replaceAll(name.charAt(0).repeat(2), name.charAt(0))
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
 */
export class Relinks {
  readonly #dialect: Dialect
  readonly #models: readonly ModelInfo[]

  constructor(dialect: Dialect, models: readonly ModelInfo[]) {
    this.#dialect = dialect
    this.#models = models.filter((model) => model.version && foreignKeyColumns(model).length > 0)
  }

  recognise(query: SqlQuery): Relink | undefined {
    const match = this.#models.length > 0 ? PLAIN_UPDATE.exec(query.sql) : null
    if (!match) return undefined
    const [head, qualified = '', schema, table = '', assignments = ''] = match
    const model = this.#models.find(
      (each) =>
        each.table === unquote(table) && (!each.schema || (schema && each.schema === unquote(schema))),
    )
    if (!model?.version) return undefined
    const version = model.columns[model.version.field] as string
    const columns = (assignments.match(NAMES) ?? []).map(unquote)
    const filter = query.sql.slice(head.length)
    const relinks = foreignKeyColumns(model).some((column) => columns.includes(column))
    if (!relinks || columns.includes(version) || !filter.includes(`${qualified}.`)) return undefined
    const name = this.#dialect.quote(version)
    return {
      model,
      key: keyText(query.args.slice(columns.length)),
      raised: { ...query, sql: `${head}, ${name} = ${qualified}.${name} + 1${filter}` },
    }
  }
}

function foreignKeyColumns({ relations, columns }: ModelInfo): string[] {
  return Object.values(relations)
    .filter((relation) => relation.holder === 'this')
    .flatMap((relation) => relation.pairs.map(([here]) => columns[here] as string))
}
