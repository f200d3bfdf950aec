import { counterTable } from '@keywright/sql/internal'
import { label } from '../../catalog/lookup.js'
import type { Column } from '../../catalog/model.js'
import { familyOf, integerRange } from '../../catalog/types.js'
import { counterOf, highestOf, highestStored, raiseCounter } from '../../keys/counters.js'
import { formatOf } from '../../keys/formats.js'
import { freshText } from '../../keys/old-keys.js'
import { syntax } from '../../postgres/syntax.js'
import { type OnlineStep, WORK } from '../model.js'
import type { KeyMap, Shape } from './shape.js'
import { transaction } from './step.js'

/** How one column of a map gets a key for a row that came through the other. The map refuses one that is taken. */
export interface KeyMaker {
  /** Steps that come before any use of `key`. */
  readonly prepare: readonly OnlineStep[]
  readonly key: string
  /** Whether the existing rows must take their keys from `key` too. */
  readonly servesAll?: boolean
}

/** New keys for the old application's rows. `$1` is the old key. */
export function newKeyMaker({ change }: Shape, map: KeyMap): KeyMaker {
  if (!map.lookup || !('to' in change)) return { prepare: [], key: '$1' }
  const format = formatOf(syntax, change.to)
  const sequence = `${WORK}.counter_${map.number}`
  const typed = (key: string): string =>
    familyOf(map.column) === 'integer' ? key : syntax.fromText(key, map.column)
  if (format.kind === 'random') return { prepare: [], key: typed(format.key) }
  const next = `nextval('${sequence}')`
  if (format.kind === 'counter') {
    const counter = counterOf(change.to, { table: map.root.table, column: map.column }) as string
    return { prepare: [reserveKeys(map, counter, sequence)], key: next, servesAll: true }
  }
  const tick = syntax.divide(
    `${syntax.dialect.nowMs.text(syntax.dialect)} - ${format.epochMs}`,
    format.unitMs,
  )
  const parts = `select ${tick} as tick, ${next} % ${format.perTick} as counter, ${format.noisy ? syntax.randomBits : 0} as noise`
  return {
    prepare: [
      transaction('expand', 'Starts a counter for new keys.', [`create sequence ${sequence}`], 'none'),
    ],
    key: `(select ${typed(format.key('tick', 'counter', 'noise'))} from (${parts}) as parts)`,
  }
}

/** A trigger that drew from the counter's row would make all writers queue, so it gets a range of its own. */
function reserveKeys({ root, column, lookup }: KeyMap, counter: string, sequence: string): OnlineStep {
  const spare = integerRange(column, 'postgres')[1] > 2n ** 32n ? 1_000_000_000 : 100_000_000
  const replaces = root.column !== column && familyOf(root.column) === 'integer'
  const above = replaces ? [highestStored(syntax, root), syntax.highestIssued(root.table, root.column)] : []
  const size = "current_setting('keywright.size')::bigint"
  const row = `name = ${syntax.literal(counter)}`
  const end = `(select next_value from ${counterTable.name} where ${row})`
  return transaction(
    'expand',
    `Reserves keys of the counter ${counter} for ${label(root.table)} and the old application's further rows.`,
    [
      `select set_config('keywright.size', (count(*) + ${spare})::text, true) from ${syntax.table(lookup?.source ?? root.table)}`,
      `create sequence ${sequence}`,
      ...raiseCounter(syntax, counter, highestOf(syntax, above)).sql,
      `update ${counterTable.name} set next_value = next_value + ${size} where ${row}`,
      `select setval('${sequence}', ${end} - ${size}, false)`,
      `do $$ begin execute format('alter sequence ${sequence} maxvalue %s', (select last_value from ${sequence}) + ${size} - 1); end $$`,
    ],
    'row locks',
  )
}

/** Whether nothing but Keywright can give the new application's rows an old integer key. */
export function countsDown(column: Column): boolean {
  return !column.generator && column.default === undefined && familyOf(column) === 'integer'
}

/** Old keys for the new application's rows: those that the database would have made, where it makes any. */
export function oldKeyMaker({ root: { table, column }, number }: KeyMap): KeyMaker {
  if (column.default !== undefined) return { prepare: [], key: column.default }
  if (column.generator && 'sequence' in column.generator)
    return { prepare: [], key: `nextval(${syntax.literal(syntax.table(column.generator.sequence))})` }
  if (!countsDown(column)) return { prepare: [], key: syntax.fromText(freshText(syntax, column), column) }
  // Whatever makes the old application's keys makes no negative ones.
  const sequence = `${WORK}.countdown_${number}`
  const sql = [
    `create sequence ${sequence} increment -1`,
    `select setval('${sequence}', least(min(${syntax.quote(column.name)}), 0) - 1, false) from ${syntax.table(table)}`,
  ]
  const reason = `Starts a countdown for the old keys of the new application's ${label(table)}.`
  return { prepare: [transaction('expand', reason, sql, 'none')], key: `nextval('${sequence}')` }
}
