import { counterTable } from '@keywright/sql/internal'
import { label } from '../../../catalog/lookup.js'
import type { Column } from '../../../catalog/model.js'
import { declaredRange, familyOf } from '../../../catalog/types.js'
import { counterOf, highestOf, highestStored, raiseCounter } from '../../../changes/keys/counters.js'
import { formatOf } from '../../../changes/keys/formats.js'
import { freshText, OldKeys } from '../../../changes/keys/old-keys.js'
import type { OnlineStep } from '../../online.js'
import { syntax } from '../syntax.js'
import { type QuietSequence, quietSequence } from './quiet-sequence.js'
import type { Shape, WorkMap } from './shape.js'
import { transaction } from './step.js'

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
  if (format.kind === 'random') return { prepare: [], key: syntax.fromText(format.key, map.column) }
  const sequence = quietSequence(shape.facts, `counter_${map.number}`, 1)
  if (format.kind === 'counter') {
    const counter = counterOf(strategy, { table, column: map.column }) as string
    return {
      prepare: [reserveKeys(shape, map, counter, sequence)],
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

/** A trigger that drew from the counter's row would make all writers queue, so it gets a range of its own. */
function reserveKeys(
  { draft }: Shape,
  { root, column, lookup }: WorkMap,
  counter: string,
  { name: sequence, create }: QuietSequence,
): OnlineStep {
  const spare = declaredRange(column)[1] > 2n ** 32n ? 1_000_000_000 : 100_000_000
  const replacesKeys = root.effect === 'remapped'
  const above = replacesKeys ? [new OldKeys(draft, root).highestInteger()] : []
  if (replacesKeys && familyOf(root.column) === 'integer') {
    // The old keys go on rising until the cut-over, and none may be another row's new key.
    const issued = [highestStored(syntax, root), syntax.highestIssued(root.table, root.column)]
    above.push(`${highestOf(syntax, issued)} + ${spare}`)
  }
  const size = "current_setting('keywright.size')::bigint"
  const row = `name = ${syntax.literal(counter)}`
  const end = `(select next_value from ${counterTable.name} where ${row})`
  const sql = [
    `select set_config('keywright.size', (count(*) + ${spare})::text, true) from ${syntax.table(lookup?.source ?? root.table)}`,
    ...create,
    ...raiseCounter(syntax, counter, highestOf(syntax, above)).sql,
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
  const { name, create, next } = quietSequence(facts, `countdown_${number}`, -1)
  const sql = [
    ...create,
    `select setval('${name}', least(min(${syntax.quote(column.name)}), 0) - 1, false) from ${syntax.table(table)}`,
  ]
  const reason = `Starts a countdown for the old keys of the new application's ${label(table)}.`
  return { prepare: [transaction('expand', reason, sql, 'none')], key: next }
}
