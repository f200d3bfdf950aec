import { type KeyValue, KeywrightError, type Strategy } from '@keywright/core'
import { DEFINITION, definitionOf, type ValueType } from '@keywright/core/internal'
import type { Session } from '../connection.js'
import { readColumnFacts } from '../dialect/column-facts.js'
import type { EntityModel, Host, KeyColumn, KeyField } from '../host.js'
import { canonicalKey, holdsIntegers, keyColumnOf } from '../keys/canonical.js'
import type { Draw } from '../keys/fillers.js'
import type { HandleKeys } from '../keys/keys.js'
import { type Task, wait } from '../task.js'

/** Where a map's new keys come from, and how callers hold them. */
export interface MapKeys<Tx> {
  readonly draw: Draw<Tx>
  /** Whether a key that is drawn and never used costs nothing. */
  readonly areFree: boolean
  readonly valueType: ValueType
  /** The entity's column, if the map was opened with one. */
  readonly column?: KeyColumn
  /** Throws `INVALID_KEY` for what is no key of this map. */
  parse(key: unknown, session: Session<Tx>): Task<KeyValue>
}

/** The keys of a map that was opened with `source`, which is a strategy or an entity. An entity may have none. */
export function mapKeysOf<Tx>(
  host: Host<Tx>,
  keys: HandleKeys<Tx>,
  name: string,
  source: unknown,
): MapKeys<Tx> | undefined {
  if (typeof source === 'object' && source !== null && DEFINITION in source) {
    const strategy = source as unknown as Strategy
    return {
      // Not before a key is needed: a map that is only read may name any strategy.
      draw: (count, session) => keys.ofStrategy(strategy, `The key map "${name}"`)(count, session),
      areFree: makesFreeKeys(strategy),
      valueType: definitionOf(strategy).valueType,
      parse: (key, session) => keys.spellings.ofStrategy(strategy, key, session),
    }
  }
  const model = host.entity(source)
  const own = keys.ofEntity(model)
  if (!own) return undefined
  const { field, draw } = own
  return {
    draw,
    areFree: makesFreeKeys(field.strategy),
    valueType: field.valueType,
    column: keyColumnOf(model, field),
    parse: (key, session) => entityKey(keys, model, field, key, session),
  }
}

/** Keys that are random or stamped with the time. A counter would keep the gap, and so may a custom strategy. */
function makesFreeKeys(strategy: Strategy): boolean {
  const { source } = definitionOf(strategy)
  return source.kind === 'local' ? strategy.name !== 'custom' : 'layout' in source
}

/** A key as the entity's rows spell it. Text of another format counts only if a row has it. */
function* entityKey<Tx>(
  keys: HandleKeys<Tx>,
  model: EntityModel<Tx>,
  field: KeyField,
  key: unknown,
  session: Session<Tx>,
): Task<KeyValue> {
  const column = keyColumnOf(model, field)
  if (holdsIntegers(column) && ['string', 'number', 'bigint'].includes(typeof key))
    return canonicalKey(column, key) as KeyValue
  let parsed: KeyValue
  try {
    parsed = field.strategy.parse(key)
  } catch (error) {
    if (!(error instanceof KeywrightError) || typeof key !== 'string') throw error
    const facts = yield* readColumnFacts(keys.host.dialect, session, model.table, field.column)
    if (!facts || !/char|text/i.test(facts.type) || key.includes('\0')) throw error
    const [row] = yield* wait(model.rows.find({ [field.property]: key }, { limit: 1 }, session))
    if (!row) throw error
    return row[field.property] as string
  }
  if (typeof key !== 'string') return parsed
  const filter = yield* wait(keys.spellings.ofFilter(model, { [field.property]: key }, session))
  return filter[field.property] as KeyValue
}
