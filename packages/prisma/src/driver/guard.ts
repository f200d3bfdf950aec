import type { Dialect } from '@keywright/sql/internal'
import type { ModelInfo } from '../declaration/schema-info.js'
import type { Queryable, ResultSet, SqlQuery } from './adapter-types.js'
import { assertExactIntegers } from './exactness.js'
import { assertRaises, checkedTables, currentRead, lockClause, withBounds } from './marked-statements.js'
import { isCheck, type Mark, type Marks, type Sighting } from './marks.js'
import { bindable } from './placeholders.js'
import { MissedCheck, unreadable } from './refusal.js'
import { firstKey, Relinks } from './relinks.js'
import { codeOf, insertAt, verbOf } from './sql-text.js'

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
  /** The marks whose row was selected here, and whose write has yet to be counted. */
  readonly awaited: Set<Mark>
}

const ONE_ROW: readonly Mark['kind'][] = ['row', 'locked-row', 'found-row']
const COUNTED: readonly Mark['kind'][] = ['row', 'found-row', 'upsert']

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
    const sightings = this.#marks.sightings(query)
    const code = codeOf(query.sql)
    const select = verbOf(code) === 'SELECT'
    const sent = select ? this.#select(query, code, sightings) : this.#write(query, code, sightings, log)
    const result = await driver.queryRaw(bindable(driver, sent))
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
    const sightings = this.#marks.sightings(query)
    const sent = this.#write(query, codeOf(query.sql), sightings, log)
    const count = await driver.executeRaw(bindable(driver, sent))
    this.#judge(sightings, 'write', count, count > 0, log)
    return count
  }

  async #probe(driver: Queryable): Promise<void> {
    await assertExactIntegers(driver)
    this.#exact = true
  }

  #select(query: SqlQuery, code: string, sightings: readonly Sighting[]): SqlQuery {
    const checks = sightings.filter(isCheck)
    if (checks.length === 0) return this.#dialect.snapshotHidesCommits ? currentRead(query, code) : query
    const tables = checkedTables(code, checks)
    // MySQL locks the gap where an absent row would be, and two upserts that create would deadlock.
    const locked = tables[checks.findIndex(({ mark }) => mark.kind !== 'upsert')]
    const sql = locked ? insertAt(query.sql, code.length, lockClause(this.#dialect, locked)) : query.sql
    return withBounds({ ...query, sql }, checks, true)
  }

  #write(query: SqlQuery, code: string, sightings: readonly Sighting[], log?: TransactionLog): SqlQuery {
    const relinked = this.#relinked(query, code, log)
    const checks = sightings.filter(isCheck)
    if (!checks[0]) return relinked ?? query
    checkedTables(code, checks)
    if (!relinked && verbOf(code) !== 'DELETE') assertRaises(code, checks[0])
    return withBounds(relinked ?? query, checks, false)
  }

  /** A statement that sets a foreign key, made to raise the version. `undefined` for any other. */
  #relinked(query: SqlQuery, code: string, log: TransactionLog | undefined): SqlQuery | undefined {
    const relink = this.#relinks.recognise(query, code)
    if (!relink) return undefined
    // Prisma may update a row and then its foreign key. That is one update, and raises the version once.
    const raisedAlready = log?.matches.some(
      (mark) =>
        mark.raises && !mark.call.ended && mark.model === relink.model && mark.matchedKey === relink.key,
    )
    return raisedAlready ? query : relink.raised
  }

  #see(mark: Mark, stage: 'select' | 'write', count: number, log: TransactionLog | undefined): void {
    mark.written ||= stage === 'write'
    const awaitsWrite = count > 0 && !mark.written && COUNTED.includes(mark.kind)
    mark.seen = true
    mark.selectedAt = awaitsWrite ? this.#marks.now() : undefined
    if (awaitsWrite) log?.awaited.add(mark)
    else log?.awaited.delete(mark)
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
    if (!(count >= 0) && sightings.some(isCheck))
      throw unreadable("the number of rows in the adapter's answer")
    for (const mark of marks) this.#see(mark, stage, count, log)
    const due = marks.filter(({ kind }) => (kind === 'upsert' ? stage === 'write' : ONE_ROW.includes(kind)))
    if (count >= due.length) return
    for (const mark of due) mark.missed = stage
    const { call } = due[0] as Mark
    if (log && call.nested && log.lastWriteAt > call.startedAt) log.spoiledAt ??= log.lastWriteAt
    // Prisma rolls back its own transaction, and the extension replaces this with the reason.
    throw new MissedCheck()
  }
}
