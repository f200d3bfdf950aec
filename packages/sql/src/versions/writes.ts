import { KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import type { EntityModel, Host } from '../host.js'
import type { HandleKeys } from '../keys/keys.js'
import { backOff, classify, retryingConflicts } from '../retry.js'
import { assertRow, copyWith, isMissing, type Row } from '../row.js'
import { type Awaitable, type Task, wait } from '../task.js'
import { alreadyExists, explainMiss, keyWasTaken, notFound, readCurrent } from './conflicts.js'
import { expectedVersionOf, keyOf, keyText, versionFieldOf } from './locator.js'

const MODIFY_ATTEMPTS = 100

/** The five rules: writes that check a version, for any ORM. */
export class CheckedWrites<Tx> {
  readonly #host: Host<Tx>
  readonly #keys: HandleKeys<Tx>

  constructor(host: Host<Tx>, keys: HandleKeys<Tx>) {
    this.#host = host
    this.#keys = keys
  }

  put(model: EntityModel<Tx>, row: unknown, session: Session<Tx>): Task<Row> {
    assertRow(model, row)
    const version = row[versionFieldOf(model).property]
    return isMissing(version) ? this.create(model, row, session) : this.update(model, row, row, session)
  }

  *update(model: EntityModel<Tx>, expected: unknown, changes: unknown, session: Session<Tx>): Task<Row> {
    const { key, version, property } = yield* this.locate(model, expected, session)
    assertRow(model, changes, 'The changes')
    const values = valuesToSet(
      model,
      key,
      yield* wait(this.#keys.spellings.ofChanges(model, changes, session)),
    )
    yield* this.check(model, key, version, session, () =>
      model.rows.update(copyWith(key, property, version), values, session),
    )
    return copyWith(key, property, version + 1)
  }

  *remove(model: EntityModel<Tx>, expected: unknown, session: Session<Tx>): Task<Row> {
    const { key, version, property } = yield* this.locate(model, expected, session)
    const filter = copyWith(key, property, version)
    yield* this.check(model, key, version, session, () => model.rows.remove(filter, session))
    return filter
  }

  *modify(
    model: EntityModel<Tx>,
    locator: unknown,
    change: (row: Row) => unknown,
    session: Session<Tx>,
    attempts: number = MODIFY_ATTEMPTS,
  ): Task<Row> {
    if (!Number.isInteger(attempts) || attempts < 1 || typeof change !== 'function') {
      throw new KeywrightError(
        'INVALID_OPTION',
        'kw.modify takes a function that returns the changes, and "attempts" as a whole number from 1.',
      )
    }
    const { property } = versionFieldOf(model)
    const host = this.#host
    // Each step commits alone, so that no lock is held while `change` runs.
    const step = <T>(work: (own: Session<Tx>) => Task<T>): Task<T> =>
      this.#keys.autocommit.ensure(host, session, work)
    const given = keyOf(model, locator)
    const { spellings } = this.#keys
    function* read(own: Session<Tx>): Task<Row> {
      const key = yield* wait(spellings.ofFilter(model, given, own))
      const row = yield* retryingConflicts(host, own, () => readCurrent(host, model, key, own))
      if (!row) throw notFound(model, key)
      return row
    }
    for (let attempt = 1; ; attempt++) {
      const row = yield* step(read)
      // Taken first, because `change` may edit the row that it is given.
      const expected = copyWith(keyOf(model, row), property, row[property])
      const changes = yield* wait(change(row))
      try {
        return yield* step((own) => this.update(model, expected, changes, own))
      } catch (error) {
        const stale = error instanceof KeywrightError && error.code === 'STALE_VERSION'
        if (!stale || attempt === attempts) throw error
        yield* backOff(this.#host, attempt)
      }
    }
  }

  /** `firstVersion` is for a caller who knows that a row with this key was deleted. */
  *create(model: EntityModel<Tx>, given: Row, session: Session<Tx>, firstVersion = 1): Task<Row> {
    const { property } = versionFieldOf(model)
    const [spelled] = yield* wait(this.#keys.spellings.ofNewRows(model, [given], session))
    const row = copyWith(spelled as Row, property, firstVersion)
    yield* this.#keys.fill(model, [row], session)
    const known = model.primaryKey.filter((part) => !isMissing(row[part.property]))
    const key = known.length > 0 && known.length === model.primaryKey.length ? keyOf(model, row) : undefined
    try {
      const [stored] = yield* retryingConflicts(this.#host, session, () =>
        wait(model.rows.insert([{ ...row, ...key }], session)),
      )
      return copyWith(keyOf(model, { ...key, ...stored }), property, row[property])
    } catch (error) {
      const clash = key && classify(this.#host, error) === 'duplicate'
      if (clash && (yield* keyWasTaken(this.#host, model, key, error, session)))
        throw alreadyExists(model, key, error)
      throw error
    }
  }

  private *locate(
    model: EntityModel<Tx>,
    expected: unknown,
    session: Session<Tx>,
  ): Task<{ key: Row; version: number; property: string }> {
    const { property } = versionFieldOf(model)
    const given = keyOf(model, expected)
    const version = expectedVersionOf(model, (expected as Row)[property])
    return { key: yield* wait(this.#keys.spellings.ofFilter(model, given, session)), version, property }
  }

  private check(
    model: EntityModel<Tx>,
    key: Row,
    version: number,
    session: Session<Tx>,
    write: () => Awaitable<number>,
  ): Task<void> {
    const host = this.#host
    return retryingConflicts(host, session, () => hitOrExplain(host, model, key, version, session, write()))
  }
}

function* hitOrExplain<Tx>(
  host: Host<Tx>,
  model: EntityModel<Tx>,
  key: Row,
  version: number,
  session: Session<Tx>,
  count: Awaitable<number>,
): Task<void> {
  if ((yield* wait(count)) === 0) throw yield* explainMiss(host, model, key, version, session)
}

/** The changes without the key and version, which a spread row brings along. */
function valuesToSet<Tx>(model: EntityModel<Tx>, key: Row, changes: Row): Row {
  const values: Row = {}
  for (const [property, value] of Object.entries(changes)) {
    if (value === undefined || property === model.version?.property) continue
    if (!Object.hasOwn(key, property)) values[property] = value
    else if (keyText(value) !== keyText(key[property])) {
      throw new KeywrightError(
        'UNSAFE_WRITE',
        `A checked write cannot change "${model.name}.${property}", which is part of the key. Create a new row and remove this one.`,
        { entity: model.name, key },
      )
    }
  }
  return values
}
