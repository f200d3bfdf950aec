import type { Dialect } from '@keywright/sql/internal'
import type { ModelInfo } from '../declaration/schema-info.js'
import type { Queryable, ResultSet, SqlQuery } from './adapter-types.js'
import { assertExactIntegers } from './exactness.js'
import type { Mark, Marks, Sighting } from './marks.js'
import { firstKey, Relinks } from './relinks.js'
import { currentRead, selectToWrite } from './selects.js'

/** What the guard remembers of one transaction. */
export interface TransactionLog {
  /** The last moment, by `Marks.now`, at which it changed a row. */
  lastWriteAt: number
  /** The moment of a write by a call that then lost its race. Such a write must never commit. */
  spoiledAt: number | undefined
  /** Whether it has run a checked write. */
  checked: boolean
  /** The marks that matched a row here. A call's marks end with it. */
  matches: Mark[]
}

const isSelect = (query: SqlQuery): boolean => /^\s*SELECT\b/i.test(query.sql)

/** Runs one connection's statements, and stops a call whose checked write hits no row. */
export class Guard {
  readonly #dialect: Dialect
  readonly #marks: Marks
  readonly #relinks: Relinks
  #exact: boolean

  constructor(dialect: Dialect, marks: Marks, models: readonly ModelInfo[]) {
    this.#dialect = dialect
    this.#marks = marks
    this.#relinks = new Relinks(dialect, models)
    this.#exact = models.every((model) => model.wideFields.length === 0)
  }

  async query(driver: Queryable, query: SqlQuery, log?: TransactionLog): Promise<ResultSet> {
    if (!this.#exact) await this.#probe(driver)
    const sightings = this.#marks.sightings(query.args)
    const select = isSelect(query)
    const result = await driver.queryRaw(select ? this.#select(query, sightings) : this.#write(query, log))
    // An insert on MySQL returns no rows, so no result proves that nothing was written.
    const wrote = !select && (result.rows.length > 0 || sightings.length === 0)
    this.#judge(sightings, select ? 'select' : 'write', result.rows.length, wrote, log)
    const mark = sightings[0]?.mark
    if (log && mark && mark.kind !== 'rows' && result.rows.length === 1) {
      mark.matchedKey = firstKey(mark.model, result)
      log.matches = [...log.matches.filter(({ call }) => !call.ended), mark]
    }
    return result
  }

  async execute(driver: Queryable, query: SqlQuery, log?: TransactionLog): Promise<number> {
    if (!this.#exact) await this.#probe(driver)
    const sightings = this.#marks.sightings(query.args)
    const count = await driver.executeRaw(this.#write(query, log))
    this.#judge(sightings, 'write', count, count > 0, log)
    return count
  }

  async #probe(driver: Queryable): Promise<void> {
    await assertExactIntegers(driver)
    this.#exact = true
  }

  #select(query: SqlQuery, sightings: readonly Sighting[]): SqlQuery {
    if (sightings.length > 0) return selectToWrite(query, sightings, this.#dialect.name)
    return this.#dialect.snapshotHidesCommits ? currentRead(query) : query
  }

  #write(query: SqlQuery, log: TransactionLog | undefined): SqlQuery {
    const relink = this.#relinks.recognise(query)
    if (!relink) return query
    // Prisma may update a row and then its foreign key. That is one update, and raises the version once.
    const raisedAlready = log?.matches.some(
      (mark) =>
        mark.raises && !mark.call.ended && mark.model === relink.model && mark.matchedKey === relink.key,
    )
    return raisedAlready ? query : relink.raised
  }

  #judge(
    sightings: readonly Sighting[],
    stage: 'select' | 'write',
    count: number,
    wrote: boolean,
    log: TransactionLog | undefined,
  ): void {
    if (log && wrote) log.lastWriteAt = this.#marks.now()
    if (sightings.length === 0) return
    if (log) log.checked = true
    const marks = [...new Set(sightings.map(({ mark }) => mark))]
    for (const mark of marks) mark.seen = true
    const due = marks.filter(({ kind }) =>
      kind === 'upsert' ? stage === 'write' : kind === 'row' || kind === 'found-row',
    )
    if (count >= due.length) return
    for (const mark of due) mark.missed = stage
    const { call } = due[0] as Mark
    if (log && call.nested && log.lastWriteAt > call.startedAt) log.spoiledAt ??= log.lastWriteAt
    // Prisma rolls back its own transaction, and the extension replaces this with the reason.
    throw new Error('A write that checks a version matched no row.')
  }
}
