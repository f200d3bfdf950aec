import { counterTable } from '@keywright/sql/internal'
import { label } from '../../../catalog/lookup.js'
import type { Column } from '../../../catalog/model.js'
import { familyOf } from '../../../catalog/types.js'
import { counterOf, highestCounted, highestOf, raiseCounter } from '../../../changes/keys/counters.js'
import { formatOf } from '../../../changes/keys/formats.js'
import { freshText } from '../../../changes/keys/old-keys.js'
import { type OnlineStep, WORK } from '../../online.js'
import { oldIntegers, spareKeys } from '../../online-keys.js'
import { syntax } from '../syntax.js'
import type { Facts } from './facts.js'
import type { Shape, WorkMap } from './shape.js'
import { routine, transaction } from './step.js'

/** How one column of a map gets a key for a row that came through the other. The map refuses one that is taken. */
export interface KeyMaker {
  /** Steps that come before any use of `key`. */
  readonly prepare: readonly OnlineStep[]
  readonly key: string
  /** Where the existing rows must take their keys from the same source: the key of each. */
  readonly keyOfExisting?: string
}

/** New keys for the old application's rows. `$1` is the old key. */
export function newKeyMaker(shape: Shape, map: WorkMap): KeyMaker {
  const { strategy, table } = map.root
  if (!map.lookup || !strategy) return { prepare: [], key: '$1' }
  const format = formatOf(syntax, strategy)
  if (format.kind === 'random') {
    const noises = format.noises.map((name) => `${syntax.randomBits} as ${name}`).join(', ')
    return {
      prepare: [],
      key: `(select ${syntax.fromText(format.key, map.column)} from (select ${noises}) as drawn)`,
    }
  }
  const sequence = triggerSequence(shape.facts, `counter_${map.number}`, 1)
  if (format.kind === 'counter') {
    const counter = counterOf(strategy, { table, column: map.column }) as string
    const lasting = counterOf(strategy, map.root) as string
    // A counter that is named after its column waits for the cut-over, if that is when the column gets its name.
    const waits = !shape.sideBySide && counter !== lasting
    return {
      prepare: [
        waits ? startKeys(shape, map, lasting, sequence) : reserveKeys(shape, map, counter, sequence),
      ],
      key: sequence.next,
      keyOfExisting: `nextval('${sequence.name}')`,
    }
  }
  const tick = syntax.divide(
    `${syntax.dialect.nowMs.text(syntax.dialect)} - ${format.epochMs}`,
    format.unitMs,
  )
  const parts = `select ${tick} as tick, ${sequence.next} % ${format.perTick} as counter, ${format.noisy ? syntax.randomBits : 0} as noise`
  return {
    prepare: [transaction('expand', 'Starts a counter for new keys.', sequence.create, 'none')],
    key: `(select ${syntax.fromText(format.key('tick', 'counter', 'noise'), map.column)} from (${parts}) as parts)`,
  }
}

/** The old application may be drawing from the counter, so the keys start well above it too. */
function startKeys(
  shape: Shape,
  map: WorkMap,
  counter: string,
  { name, create }: TriggerSequence,
): OnlineStep {
  const above = [
    ...oldIntegers(shape.draft, map.root, map.column),
    `${highestCounted(syntax, counter)} + ${spareKeys(map.column)}`,
  ]
  const sql = [...create, `select setval('${name}', ${highestOf(syntax, above)} + 1, false)`]
  return transaction(
    'expand',
    `Starts the new keys of ${label(map.root.table)} above the old ones.`,
    sql,
    'none',
  )
}

/** A trigger that drew from the counter's row would make all writers queue, so it gets a range of its own. */
function reserveKeys(
  shape: Shape,
  map: WorkMap,
  counter: string,
  { name: sequence, create }: TriggerSequence,
): OnlineStep {
  const { root, lookup } = map
  const size = "current_setting('keywright.size')::bigint"
  const row = `name = ${syntax.literal(counter)}`
  const end = `(select next_value from ${counterTable.name} where ${row})`
  const sql = [
    `select set_config('keywright.size', (count(*) + ${spareKeys(map.column)})::text, true) from ${syntax.table(lookup?.source ?? root.table)}`,
    ...create,
    ...raiseCounter(syntax, counter, highestOf(syntax, oldIntegers(shape.draft, map.root, map.column))).sql,
    `update ${counterTable.name} set next_value = next_value + ${size} where ${row}`,
    `select setval('${sequence}', ${end} - ${size}, false)`,
    `do $$ begin execute format('alter sequence ${sequence} maxvalue %s', (select last_value from ${sequence}) + ${size} - 1); end $$`,
  ]
  const reason = `Reserves keys of the counter ${counter} for ${label(root.table)} and the old application's further rows.`
  return transaction('expand', reason, sql, 'row locks')
}

/** Whether nothing but Keywright can give the new application's rows an old integer key. */
export function countsDown(column: Column): boolean {
  return !column.generator && column.default === undefined && familyOf(column) === 'integer'
}

/** Old keys for the new application's rows: those that the database would have made, where it makes any. */
export function oldKeyMaker({ facts }: Shape, { root: { table, column }, number }: WorkMap): KeyMaker {
  if (column.default !== undefined) return { prepare: [], key: column.default }
  if (column.generator && 'sequence' in column.generator)
    return { prepare: [], key: `nextval(${syntax.literal(syntax.table(column.generator.sequence))})` }
  if (!countsDown(column)) return { prepare: [], key: syntax.fromText(freshText(syntax, column), column) }
  // Whatever makes the old application's keys makes no negative ones.
  const { name, create, next } = triggerSequence(facts, `countdown_${number}`, -1)
  const sql = [
    ...create,
    `select setval('${name}', least(min(${syntax.quote(column.name)}), 0) - 1, false) from ${syntax.table(table)}`,
  ]
  const reason = `Starts a sequence of negative old keys, for the rows that the new application adds to ${label(table)}.`
  return { prepare: [transaction('expand', reason, sql, 'none')], key: next }
}

/** The bytes of "keyw", as the first half of an advisory lock. */
const LOCK = 1_801_812_343

interface TriggerSequence {
  /** As SQL, in the work schema. */
  readonly name: string
  readonly create: readonly string[]
  /** Its next value, for a trigger. */
  readonly next: string
}

/**
 * A sequence that a trigger can draw from without changing the application's `lastval()`, as `nextval` would.
 * `setval` leaves that alone, but needs a lock around its read and its write. Rolling the block back releases
 * the lock at once and keeps the value, so that no writer waits for another's commit.
 */
function triggerSequence(facts: Facts, what: string, increment: 1 | -1): TriggerSequence {
  const name = `${WORK}.${what}`
  const next = `${WORK}.next_of_${what}()`
  const body = `declare
  drawn bigint;
begin
  perform pg_advisory_xact_lock(${LOCK}, '${name}'::regclass::integer);
  select setval('${name}', last_value + ${increment} * is_called::integer) into drawn from ${name};
  raise sqlstate 'KW001';
exception when sqlstate 'KW001' then
  return drawn;
end`
  return {
    name,
    next,
    create: [`create sequence ${name} increment ${increment}`, routine(facts, next, 'bigint', body)],
  }
}
