import type { Session, TextRow } from '../connection.js'
import type { Dialect } from '../dialect/index.js'
import { failureOf } from '../failure.js'
import { type Statement, sql } from '../statement.js'
import { type Task, wait } from '../task.js'

/** An external id and its key, both in their stored forms. */
export type Mapping = readonly [id: string, key: string]

/** The statements of one key map. */
export class MappingStore<Tx> {
  readonly #dialect: Dialect
  readonly #table: Statement
  readonly #map: Statement
  readonly #columns: Statement

  constructor(dialect: Dialect, table: Statement, name: string) {
    this.#dialect = dialect
    this.#table = table
    this.#map = dialect.bytes(name)
    this.#columns = sql`${dialect.selectBytes(sql`external_id`)} as id, ${dialect.selectBytes(sql`internal_key`)} as mapped`
  }

  read(session: Session<Tx>, ids: readonly string[]): Task<Map<string, string>> {
    const { bytes, selectEach } = this.#dialect
    const select = (where: Statement): Statement =>
      sql`select ${this.#columns} from ${this.#table} where ${where}`
    const one = (id: Statement): Statement => select(sql`map = ${this.#map} and external_id = ${id}`)
    if (ids.length === 1) return this.select(session, one(bytes(ids[0] as string)))
    return this.select(session, selectEach?.(ids, one) ?? select(this.#anyOf(ids)))
  }

  /** Reads ids that an insert has just stored or skipped, including those that a snapshot hides. */
  *readAfterInsert(session: Session<Tx>, ids: readonly string[]): Task<Map<string, string>> {
    const found = yield* this.read(session, ids)
    const { selectCurrent } = this.#dialect
    if (found.size === ids.length || !session.inTransaction || !selectCurrent) return found
    const hidden = this.#anyOf(ids.filter((id) => !found.has(id)))
    return new Map([
      ...found,
      ...(yield* this.select(session, selectCurrent(this.#columns, this.#table, hidden))),
    ])
  }

  /** Inserts in the order given and skips what clashes. Returns true if every row is known to be stored. */
  *insert(session: Session<Tx>, mappings: readonly Mapping[]): Task<boolean> {
    const count = yield* wait(session.execute(this.#insert(mappings, sql`1`, true)))
    return count === mappings.length && !this.#dialect.countsSkippedRows
  }

  /** Returns whether this call stored the link. */
  *link(session: Session<Tx>, mapping: Mapping): Task<boolean> {
    // Where the count cannot tell a skipped row, the error can, and it spares the transaction.
    const skip = !this.#dialect.countsSkippedRows
    try {
      return (yield* wait(session.execute(this.#insert([mapping], sql`null`, skip)))) === 1
    } catch (error) {
      if (failureOf(error) === 'duplicate') return false
      throw error
    }
  }

  *idsOf(session: Session<Tx>, key: string): Task<string[]> {
    const found = yield* this.select(
      session,
      sql`select ${this.#columns} from ${this.#table}
        where map = ${this.#map} and internal_key = ${this.#dialect.bytes(key)}
        order by origin is null, external_id`,
    )
    return [...found.keys()]
  }

  #anyOf(ids: readonly string[]): Statement {
    return sql`map = ${this.#map} and ${this.#dialect.bytesIn(sql`external_id`, ids)}`
  }

  #insert(mappings: readonly Mapping[], origin: Statement, skip: boolean): Statement {
    return sql`insert into ${this.#table} (external_id, internal_key, map, origin)
      ${this.#dialect.bytesPairs(mappings, sql`${this.#map}, ${origin}`)}
      ${skip ? this.#dialect.skipDuplicates(sql`map`) : sql``}`
  }

  private *select(session: Session<Tx>, statement: Statement): Task<Map<string, string>> {
    const { decodeBytes } = this.#dialect
    const toMapping = (row: TextRow): Mapping => [
      decodeBytes(row.id as string),
      decodeBytes(row.mapped as string),
    ]
    return new Map((yield* wait(session.query(statement))).map(toMapping))
  }
}
