import { KeywrightError } from '@keywright/core'
import { type FindOptions, isRecord, type Row, type RowStore, type Session } from '@keywright/sql/internal'
import type { ModelInfo } from '../declaration/schema-info.js'
import type { WatchedAdapter } from '../driver/driver.js'
import { LOCKING_ROWS, LOCKING_TAKE } from '../driver/marks.js'
import type { PrismaSession } from './client-types.js'
import type { ClientSession } from './session.js'

const flags = (fields: readonly string[], value: boolean): Row =>
  Object.fromEntries(fields.map((field) => [field, value]))

/** A model's rows through the session's client, so that every extension of that client applies. */
export class ModelRows implements RowStore<PrismaSession> {
  readonly #model: ModelInfo
  readonly #driver: WatchedAdapter

  constructor(model: ModelInfo, driver: WatchedAdapter) {
    this.#model = model
    this.#driver = driver
  }

  /** SQLite has no `DEFAULT` among a row's values, and Prisma keeps to its old limit of parameters. */
  get valuesPerStatement(): number | undefined {
    return this.#driver.dialect.name === 'sqlite' ? 999 : undefined
  }

  async insert(rows: readonly Row[], session: Session<PrismaSession>): Promise<Row[]> {
    const { primaryKey } = this.#model
    const create = (data: Row, inner: Session<PrismaSession>): Promise<Row> =>
      this.#operate(inner, 'create', { data, select: flags(primaryKey, true) })
    if (rows.length === 1) return [await create(rows[0] as Row, session)]
    const keys = rows.map((row) => Object.fromEntries(primaryKey.map((field) => [field, row[field]])))
    if (keys.every((key) => Object.values(key).every((part) => part !== undefined))) {
      await this.#operate(session, 'createMany', { data: rows })
      return keys
    }
    return (session as ClientSession).atomically(async (inner) => {
      const made: Row[] = []
      for (const row of rows) made.push(await create(row, inner))
      return made
    })
  }

  /** The extension raises the version, and locks the row where Prisma would write it by id alone. */
  async update(filter: Row, data: Row, session: Session<PrismaSession>): Promise<number> {
    const where = this.#equalities(filter)
    return (await this.#operate<{ count: number }>(session, 'updateMany', { where, data })).count
  }

  async remove(filter: Row, session: Session<PrismaSession>): Promise<number> {
    const where = this.#equalities(filter)
    return (await this.#operate<{ count: number }>(session, 'deleteMany', { where })).count
  }

  find(
    filter: Row,
    { orderBy, limit, current }: FindOptions,
    session: Session<PrismaSession>,
  ): Promise<Row[]> {
    const { primaryKey, version } = this.#model
    const take = current ? LOCKING_TAKE + (limit ?? LOCKING_ROWS) : limit
    return this.#operate(session, 'findMany', {
      where: this.#equalities(filter),
      // The client's own `omit` may hide them.
      omit: flags(version ? [...primaryKey, version.field] : primaryKey, false),
      ...(orderBy && { orderBy: { [orderBy.property]: orderBy.descending ? 'desc' : 'asc' } }),
      ...(take !== undefined && { take }),
    })
  }

  async maxima(
    property: string,
    group: string,
    values: readonly unknown[],
    session: Session<PrismaSession>,
  ): Promise<[unknown, number][]> {
    const args = { by: [group], where: { [group]: { in: values } }, _max: { [property]: true } }
    const groups = await this.#operate<(Row & { _max: Row })[]>(session, 'groupBy', args)
    return groups.map((row) => [row[group], Number(row._max[property])])
  }

  /** Prisma would take an object in place of a key, as from a request's body, for a condition. */
  #equalities(filter: Row): Row {
    const field = Object.keys(filter).find((name) => isRecord(filter[name]))
    if (field === undefined) return filter
    throw new KeywrightError(
      'INVALID_KEY',
      `"${this.#model.name}.${field}" must be a value here, not an object of conditions.`,
      { entity: this.#model.name },
    )
  }

  #operate<T>(session: Session<PrismaSession>, operation: string, args: object): Promise<T> {
    return (session as ClientSession).operate(this.#model.name, operation, args)
  }
}
