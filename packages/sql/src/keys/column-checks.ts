/**
 * What a declaration cannot tell about its column is asked of the database: at start-up, or before an
 * entity's first insert if its table was not there or the database did not answer then.
 */
import { KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import { isCaseSensitive } from '../dialect/byte-order.js'
import { type ColumnFacts, readColumnFacts } from '../dialect/column-facts.js'
import type { EntityModel, Field, Host, KeyField } from '../host.js'
import { liveGenerator } from '../lease/column.js'
import type { Task } from '../task.js'
import { generatorOf } from '../versions/first-version.js'
import { assertLetterCaseCounts } from './letter-case.js'
import { sourceOf } from './plan.js'
import { findsPrefixes, hasPrefixRanges } from './prefix-order.js'

/** How long a table that was not there is taken to be missing, by calls that insert nothing. */
const MISSING_FOR_MS = 1000

export class ColumnChecks<Tx> {
  readonly #host: Host<Tx>
  readonly #passed = new WeakSet<EntityModel<Tx>>()
  /** When each entity's table was last found missing. */
  readonly #missedAtMs = new WeakMap<EntityModel<Tx>, number>()
  /** The entities whose counter is known never to give out a number twice. */
  readonly #risingCounters = new WeakSet<EntityModel<Tx>>()

  constructor(host: Host<Tx>) {
    this.#host = host
  }

  passed(model: EntityModel<Tx>): boolean {
    return this.#passed.has(model)
  }

  /** Whether the entity's table was found missing a moment ago. */
  justMissed(model: EntityModel<Tx>): boolean {
    const missedAtMs = this.#missedAtMs.get(model)
    return missedAtMs !== undefined && performance.now() - missedAtMs < MISSING_FOR_MS
  }

  forgetMiss(model: EntityModel<Tx>): void {
    this.#missedAtMs.delete(model)
  }

  /** Whether the table's own counter may give out the number of a deleted row again. */
  counterRepeats(model: EntityModel<Tx>): boolean {
    return this.#host.dialect.countersCanRepeat && !this.#risingCounters.has(model)
  }

  /** Throws `UNSUPPORTED` for a column on which a promise cannot be kept. */
  *run(models: readonly EntityModel<Tx>[], session: Session<Tx>): Task<void> {
    const disordered: { title: string; remedy: string | undefined }[] = []
    for (const model of models) {
      let sound = true
      for (const field of this.#doubtfulFields(model)) {
        const facts = yield* readColumnFacts(this.#host.dialect, session, model.table, field.column)
        if (!facts) {
          sound = false
          this.#missedAtMs.set(model, performance.now())
        } else if (yield* this.#disordersPrefixes(field, facts, session)) {
          sound = false
          const remedy = this.#host.dialect.orderByBytes?.(model.table, field.column, facts.type)
          disordered.push({ title: `"${model.table.name}.${field.column}"`, remedy })
        } else if ('strategy' in field && isCaseSensitive(field.strategy)) {
          yield* assertLetterCaseCounts(this.#host.dialect, session, model, field)
        } else {
          this.#checkGenerator(model, field, facts)
        }
      }
      if (sound) this.#passed.add(model)
    }
    if (disordered.length === 0) return
    throw new KeywrightError(
      'UNSUPPORTED',
      `The collation of ${disordered.map(({ title }) => title).join(', ')} does not keep derived keys in order, so prefix() would find the wrong rows. Run this in a migration:\n${disordered.map(({ remedy }) => remedy).join('\n')}`,
    )
  }

  #doubtfulFields(model: EntityModel<Tx>): (Field | KeyField)[] {
    const { collated, countersCanRepeat, countersFollowKeys } = this.#host.dialect
    const counted = (part: Field): boolean => generatorOf(model, part) === 'counter'
    return [
      ...model.keys.filter((field) => countersFollowKeys && isTimed(field)),
      ...model.keys.filter((field) => collated && hasPrefixRanges(field.strategy)),
      ...model.keys.filter((field) => isCaseSensitive(field.strategy)),
      ...model.primaryKey.filter((part) => countersCanRepeat && model.version && counted(part)),
    ]
  }

  *#disordersPrefixes(
    field: Field | KeyField,
    { collation }: ColumnFacts,
    session: Session<Tx>,
  ): Task<boolean> {
    if (!('strategy' in field) || collation === undefined) return false
    return !(yield* findsPrefixes(this.#host.dialect, session, field.strategy, collation))
  }

  #checkGenerator(model: EntityModel<Tx>, field: Field | KeyField, facts: ColumnFacts): void {
    if (facts.generator === undefined) return
    // It would give the next plain insert the number after our last key, which is our next key.
    if ('strategy' in field && isTimed(field) && facts.followsHighestKey) {
      throw liveGenerator(model.table, field.column, facts.generator)
    }
    if (!facts.repeatsKeys) this.#risingCounters.add(model)
  }
}

/** Counted keys are checked at each lease instead. */
function isTimed(field: KeyField): boolean {
  return 'layout' in sourceOf(field)
}
