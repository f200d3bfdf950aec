import { KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import { retryTransaction } from '../failure.js'
import type { EntityModel, Field, Host } from '../host.js'
import type { HandleKeys } from '../keys/keys.js'
import { backOff, classify, retryingConflicts } from '../retry.js'
import { assertRow, isMissing, type Row } from '../row.js'
import { allOrNone } from '../savepoint.js'
import { isThenable, run, type Task, wait } from '../task.js'
import { keyWasTaken, staleVersion } from '../versions/conflicts.js'
import { expectedVersionOf, keyOf, keyText } from '../versions/locator.js'
import { insertBatches } from './batches.js'
import type { AppendQueues } from './queues.js'

/** Every lost race is another writer's success, so only a flood on one id reaches this. */
const APPEND_ATTEMPTS = 1000

/** Makes several statements all or none. */
type Atomically<Tx> = (work: (session: Session<Tx>) => Task<void>, session: Session<Tx>) => Task<void>

/** For work that something around it takes back. */
function directly<Tx>(work: (session: Session<Tx>) => Task<void>, session: Session<Tx>): Task<void> {
  return work(session)
}

/** One call of `appendMany`. */
interface Appending<Tx> {
  readonly session: Session<Tx>
  /** The keys of the rows that it has stored so far, in the order of their inserts. */
  readonly stored: Row[]
}

function inSteps<Tx, Part>(
  parts: readonly Part[],
  session: Session<Tx>,
  atomically: Atomically<Tx>,
  write: (part: Part, session: Session<Tx>) => Task<unknown>,
): Task<void> {
  function* writeAll(own: Session<Tx>): Task<void> {
    for (const part of parts) yield* write(part, own)
  }
  return parts.length > 1 ? atomically(writeAll, session) : writeAll(session)
}

/** An entity whose primary key is an id and a version. That key is what rules out a repeated version. */
export class RevisionTasks<Tx> {
  readonly #host: Host<Tx>
  readonly #keys: HandleKeys<Tx>
  readonly #queues: AppendQueues<Tx>
  readonly #model: EntityModel<Tx>
  readonly #id: readonly Field[]
  readonly #version: string

  constructor(host: Host<Tx>, keys: HandleKeys<Tx>, queues: AppendQueues<Tx>, model: EntityModel<Tx>) {
    const version = model.primaryKey.find((part) => part.property === 'version') ?? model.primaryKey.at(-1)
    if (
      !version ||
      model.primaryKey.length < 2 ||
      model.keys.some((key) => key.property === version.property)
    ) {
      throw new KeywrightError(
        'INVALID_OPTION',
        `Revisions of "${model.name}" need the primary key (id, version), with a plain integer column for the version. "keywright generate key-map" converts a table.`,
      )
    }
    this.#host = host
    this.#keys = keys
    this.#queues = queues
    this.#model = model
    this.#id = model.primaryKey.filter((part) => part !== version)
    this.#version = version.property
  }

  append(given: unknown, expectedVersion: unknown, session: Session<Tx>): Task<Row> {
    const expected =
      expectedVersion === undefined ? undefined : expectedVersionOf(this.#model, expectedVersion)
    return this.inTurn([given], session, ([row]) => this.appendOne(row as Row, expected, session))
  }

  appendMany(given: Iterable<unknown>, session: Session<Tx>): Task<Row[]> {
    return this.inTurn([...given], session, (rows) => {
      if (session.inTransaction || rows.length === 0) return this.appendInCallersTransaction(rows, session)
      if (this.#host.lacksTransactions) return this.appendInOneInsert(rows, session)
      return wait(
        this.#host.transaction((own) => run(this.appendAll(rows, { session: own, stored: [] }, directly))),
      )
    })
  }

  *latest(id: unknown, session: Session<Tx>): Task<Row | undefined> {
    const orderBy = { property: this.#version, descending: true }
    const filter = yield* wait(this.#keys.spellings.ofFilter(this.#model, this.#filterOf(id), session))
    return (yield* wait(this.#model.rows.find(filter, { orderBy, limit: 1 }, session)))[0]
  }

  *history(id: unknown, session: Session<Tx>): Task<readonly Row[]> {
    const orderBy = { property: this.#version, descending: false }
    const filter = yield* wait(this.#keys.spellings.ofFilter(this.#model, this.#filterOf(id), session))
    return yield* wait(this.#model.rows.find(filter, { orderBy }, session))
  }

  /** Runs `write` on copies of the rows with their ids filled in, after earlier calls for those ids. */
  private *inTurn<T>(
    given: readonly unknown[],
    session: Session<Tx>,
    write: (rows: Row[]) => Task<T>,
  ): Task<T> {
    const host = this.#host
    const copies = given.map((row): Row => {
      assertRow(this.#model, row)
      return { ...row }
    })
    const rows = yield* wait(this.#keys.spellings.ofNewRows(this.#model, copies, session))
    // The call takes its place in line at once. An id that is still being leased is new, and needs none.
    const filling = run(this.#keys.fill(this.#model, rows, session))
    if (isThenable(filling)) filling.then(undefined, () => {})
    const named = rows.filter((row) => this.#id.every(({ property }) => !isMissing(row[property])))
    return yield* this.#queues.inOrder(this.#namesOf(named), session, function* () {
      yield* wait(filling)
      return yield* retryingConflicts(host, session, () => write(rows))
    })
  }

  private *appendOne(row: Row, expected: number | undefined, session: Session<Tx>): Task<Row> {
    const model = this.#model
    const id = this.#filterOf(row)
    yield* this.#queues.lock(model, [this.#nameOf(row)], session)
    // A version that was found taken exists, even where the transaction's snapshot does not show it.
    let taken = 0
    for (let attempt = 1; attempt <= APPEND_ATTEMPTS; attempt++) {
      const latest = Math.max(taken, yield* this.latestVersion(id, session))
      if (expected !== undefined && latest !== expected) throw staleVersion(model, id, expected, latest)
      const key = { ...id, [this.#version]: latest + 1 }
      try {
        yield* wait(model.rows.insert([{ ...row, ...key }], session))
        return key
      } catch (error) {
        if (classify(this.#host, error) !== 'duplicate') throw error
        if (!(yield* keyWasTaken(this.#host, model, key, error, session))) throw error
        if (expected !== undefined) throw staleVersion(model, id, expected, undefined, error)
        if (this.#aborted(session)) throw retryTransaction(error)
        taken = latest + 1
        if (!session.inTransaction) yield* backOff(this.#host, attempt)
      }
    }
    throw retryTransaction(undefined)
  }

  private appendInCallersTransaction(rows: readonly Row[], session: Session<Tx>): Task<Row[]> {
    const stored: Row[] = []
    const store = this.#model.rows
    function* undo(own: Session<Tx>): Task<void> {
      for (const key of stored.toReversed()) yield* wait(store.remove(key, own))
    }
    const atomically: Atomically<Tx> = (work, outer) => allOrNone(this.#host.dialect, outer, { work, undo })
    return this.appendAll(rows, { session, stored }, atomically)
  }

  private *appendAll(rows: readonly Row[], call: Appending<Tx>, atomically: Atomically<Tx>): Task<Row[]> {
    const { session, stored } = call
    yield* this.#queues.lock(this.#model, this.#namesOf(rows), session)
    // One order for all callers avoids deadlocks; the sort is stable, so an id's rows keep theirs.
    const entries = rows
      .map((row, index) => ({ row, index, name: this.#nameOf(row) }))
      .sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)))
    const batches = insertBatches(entries, this.#model).map((batch) => batch.map((entry) => entry.row))
    const withinBatch = batches.length > 1 ? directly : atomically
    yield* inSteps(batches, session, atomically, (batch, own) =>
      this.appendBatch(batch, { session: own, stored }, withinBatch),
    )
    const written: Row[] = new Array(rows.length)
    for (const [at, key] of stored.entries()) written[entries[at]?.index as number] = key
    return written
  }

  private *appendBatch(rows: readonly Row[], call: Appending<Tx>, atomically: Atomically<Tx>): Task<void> {
    const { session, stored } = call
    const keys = yield* this.nextKeys(rows, session)
    try {
      yield* this.insert(rows, keys, session)
      stored.push(...keys)
      return
    } catch (error) {
      if (classify(this.#host, error) !== 'duplicate') throw error
      if (this.#aborted(session)) {
        const raced = yield* keyWasTaken(this.#host, this.#model, keys[0] as Row, error, session)
        throw raced ? retryTransaction(error) : error
      }
    }
    // Some id has a revision that the read did not show. Single appends find out which.
    const appendOne = (row: Row, own: Session<Tx>): Task<Row> => this.appendOne(row, undefined, own)
    yield* inSteps(rows, session, atomically, function* (row, own) {
      stored.push(yield* appendOne(row, own))
    })
  }

  /** Without transactions only one insert is all or none, so after a lost race it starts over. */
  private *appendInOneInsert(rows: readonly Row[], session: Session<Tx>): Task<Row[]> {
    let keys = yield* this.nextKeys(rows, session)
    for (let attempt = 1; attempt <= APPEND_ATTEMPTS; attempt++) {
      try {
        yield* this.insert(rows, keys, session)
        return keys
      } catch (error) {
        if (classify(this.#host, error) !== 'duplicate') throw error
        yield* backOff(this.#host, attempt)
        const tried = keys
        keys = yield* this.nextKeys(rows, session)
        // Nobody came between, so the duplicate is in another column.
        if (keys.every((key, at) => key[this.#version] === tried[at]?.[this.#version])) throw error
      }
    }
    throw retryTransaction(undefined)
  }

  private insert(rows: readonly Row[], keys: readonly Row[], session: Session<Tx>): Task<unknown> {
    const keyed = rows.map((row, at) => ({ ...row, ...keys[at] }))
    return wait(this.#model.rows.insert(keyed, session))
  }

  /** The key that each row gets if no other writer comes between. */
  private *nextKeys(rows: readonly Row[], session: Session<Tx>): Task<Row[]> {
    const latest = yield* this.latestVersions(rows, session)
    return rows.map((row): Row => {
      const name = this.#nameOf(row)
      const version = (latest.get(name) ?? 0) + 1
      latest.set(name, version)
      return { ...this.#filterOf(row), [this.#version]: version }
    })
  }

  private *latestVersions(rows: readonly Row[], session: Session<Tx>): Task<Map<string, number>> {
    const ids = new Map(rows.map((row) => [this.#nameOf(row), this.#filterOf(row)]))
    const latest = new Map<string, number>()
    if (this.#id.length > 1) return yield* this.latestOfEach(ids, session)
    const { property } = this.#id[0] as Field
    const values = [...ids.values()].map((id) => id[property])
    for (const [value, version] of yield* wait(
      this.#model.rows.maxima(this.#version, property, values, session),
    )) {
      latest.set(this.#nameOf({ [property]: value }), version)
    }
    // The database takes other spellings as equal, such as a UUID in capitals, and answers in its own.
    const respelt = [...latest.keys()].some((name) => !ids.has(name))
    return respelt ? yield* this.latestOfEach(ids, session) : latest
  }

  private *latestOfEach(ids: ReadonlyMap<string, Row>, session: Session<Tx>): Task<Map<string, number>> {
    const latest = new Map<string, number>()
    for (const [name, id] of ids) latest.set(name, yield* this.latestVersion(id, session))
    return latest
  }

  private *latestVersion(id: Row, session: Session<Tx>): Task<number> {
    return Number((yield* this.latest(id, session))?.[this.#version] ?? 0)
  }

  #aborted(session: Session<Tx>): boolean {
    return session.inTransaction && this.#host.dialect.errorAbortsTransaction
  }

  #filterOf(id: unknown): Row {
    const { property } = this.#id[0] as Field
    const whole = typeof id === 'object' && id !== null && (this.#id.length > 1 || property in id)
    return keyOf(this.#model, whole ? id : { [property]: id }, this.#id)
  }

  #namesOf(rows: readonly Row[]): string[] {
    return [...new Set(rows.map((row) => this.#nameOf(row)))]
  }

  #nameOf(row: Row): string {
    return JSON.stringify([this.#model.table.name, ...Object.values(this.#filterOf(row)).map(keyText)])
  }
}
