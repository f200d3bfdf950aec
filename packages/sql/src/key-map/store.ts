import { KeywrightError } from '@keywright/core'
import type { Session, TextRow } from '../connection.js'
import type { Dialect } from '../dialect/index.js'
import { isGivenOrShown } from '../dialect/table-case.js'
import { failureOf } from '../failure.js'
import { type Statement, sql } from '../statement.js'
import { type Task, wait } from '../task.js'
import type { MapOwner, Permit } from './owner.js'
import { REKEY_PREFIX } from './reserved-names.js'

/** A permit ends by a rollback or a change of keys. Neither happens this often within one call. */
const PERMIT_ATTEMPTS = 5

/** A batch of at least so many ids is judged by a sample of them. */
const LARGE_BATCH = 1000
const SAMPLE_SIZE = 32

/** An external id and its key, both in their stored forms. */
export type Mapping = readonly [id: string, key: string]

type Origin = 'made' | 'linked'

/** A null that has the type of an integer, in every database. */
const NO_ORIGIN = sql`nullif(1, 1)`

/** The statements of one key map. */
export class MappingStore<Tx> {
  readonly #dialect: Dialect
  readonly #table: Statement
  readonly #name: string
  readonly #isOfMap: Statement
  readonly #columns: Statement
  readonly #owner: MapOwner<Tx> | undefined

  constructor(dialect: Dialect, table: Statement, name: string, owner: MapOwner<Tx> | undefined) {
    const key = owner?.rekeys.shown(sql`k.internal_key`) ?? sql`internal_key`
    this.#dialect = dialect
    this.#table = table
    this.#name = name
    this.#isOfMap = name.startsWith(REKEY_PREFIX)
      ? isGivenOrShown(dialect, sql`map`, name)
      : sql`map = ${dialect.bytes(name)}`
    this.#columns = sql`${dialect.selectBytes(sql`external_id`)} as id, ${dialect.selectBytes(key)} as mapped`
    this.#owner = owner
  }

  read(session: Session<Tx>, ids: readonly string[]): Task<Map<string, string>> {
    const { bytes, selectEach } = this.#dialect
    const select = (where: Statement): Statement =>
      sql`select ${this.#columns} from ${this.#table} as k where ${where}`
    const one = (id: Statement): Statement => select(sql`${this.#isOfMap} and external_id = ${id}`)
    if (ids.length === 1) return this.select(session, one(bytes(ids[0] as string)))
    return this.select(session, selectEach?.(ids, one) ?? select(this.#anyOf(ids)))
  }

  /**
   * Whether a large batch is best inserted without reading it first, as none of a sample has a key. Never where an
   * insert cannot tell that it stored every row: that one is followed by a read anyway.
   */
  *looksNew(session: Session<Tx>, ids: readonly string[]): Task<boolean> {
    if (ids.length < LARGE_BATCH || this.#dialect.countsSkippedRows) return false
    const step = Math.ceil(ids.length / SAMPLE_SIZE)
    const sample = ids.filter((_, at) => at % step === 0)
    return (yield* this.read(session, sample)).size === 0
  }

  /** Reads ids that an insert has just stored or skipped, including those that a snapshot hides. */
  *readAfterInsert(session: Session<Tx>, ids: readonly string[]): Task<Map<string, string>> {
    const found = yield* this.read(session, ids)
    const { selectCurrent } = this.#dialect
    if (found.size === ids.length || !session.inTransaction || !selectCurrent) return found
    const hidden = this.#anyOf(ids.filter((id) => !found.has(id)))
    return new Map([
      ...found,
      ...(yield* this.select(session, selectCurrent(this.#columns, sql`${this.#table} as k`, hidden))),
    ])
  }

  /** Inserts in the order given and skips what clashes. Returns true if every row is known to be stored. */
  *insert(session: Session<Tx>, mappings: readonly Mapping[]): Task<boolean> {
    const count = yield* this.write(session, mappings, 'made')
    return count === mappings.length && !this.#dialect.countsSkippedRows
  }

  /** Returns whether this call stored the link. */
  *link(session: Session<Tx>, mapping: Mapping): Task<boolean> {
    try {
      return (yield* this.write(session, [mapping], 'linked')) === 1
    } catch (error) {
      if (failureOf(error) === 'duplicate') return false
      throw error
    }
  }

  *idsOf(session: Session<Tx>, key: string): Task<string[]> {
    const given = this.#dialect.bytes(key)
    const found = yield* this.select(
      session,
      sql`select ${this.#columns} from ${this.#table} as k
        where ${this.#isOfMap} and internal_key = ${this.#owner?.rekeys.stored(given) ?? given}
        order by origin is null, external_id`,
    )
    return [...found.keys()]
  }

  #anyOf(ids: readonly string[]): Statement {
    return sql`${this.#isOfMap} and ${this.#dialect.bytesIn(sql`external_id`, ids)}`
  }

  /** Stores mappings, but none with keys from before a change of the entity's keys. Gives the insert's count. */
  private *write(session: Session<Tx>, mappings: readonly Mapping[], origin: Origin): Task<number> {
    const owner = this.#owner
    if (!owner) return yield* wait(session.execute(this.#insert(mappings, origin, this.#name)))
    let permit = owner.permit ?? (yield* owner.renew(session))
    for (let attempt = 0; attempt < PERMIT_ATTEMPTS; attempt++) {
      if (origin === 'linked')
        for (const [, key] of mappings) yield* owner.rekeys.refuseReplaced(session, key)
      const count = yield* this.writeWith(permit, session, mappings, origin)
      if (count !== undefined) return count
      permit = yield* owner.renew(session)
    }
    throw new KeywrightError(
      'UNSUPPORTED',
      `The key map "${this.#name}" cannot read back the record of its entity. Let this role read every row of keywright_key_maps.`,
    )
  }

  /** Gives `undefined` if the permit has ended. */
  private *writeWith(
    { isValid, map }: Permit,
    session: Session<Tx>,
    mappings: readonly Mapping[],
    origin: Origin,
  ): Task<number | undefined> {
    const check = sql`select 'yes' as valid from (select 1 as one) as one where ${isValid}`
    // Here a read inside a write takes locks. It can come first, as a change turns writers away and lets none wait.
    if (this.#dialect.snapshotHidesCommits) {
      if ((yield* wait(session.query(check))).length === 0) return undefined
      return yield* wait(session.execute(this.#insert(mappings, origin, map)))
    }
    const count = yield* wait(session.execute(this.#insert(mappings, origin, map, isValid)))
    return count > 0 || (yield* wait(session.query(check))).length > 0 ? count : undefined
  }

  #insert(mappings: readonly Mapping[], origin: Origin, map: string, condition?: Statement): Statement {
    const { bytes, bytesPairs, countsSkippedRows, skipDuplicates } = this.#dialect
    const rows = bytesPairs(mappings, sql`${bytes(map)}, ${origin === 'made' ? sql`1` : NO_ORIGIN}`)
    // Where the count cannot tell a skipped link, the error can, and it spares the transaction.
    const skips = origin === 'made' || !countsSkippedRows
    return sql`insert into ${this.#table} (external_id, internal_key, map, origin)
      ${condition ? sql`select * from (${rows}) as pairs where ${condition}` : rows}
      ${skips ? skipDuplicates(sql`map`) : sql``}`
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
