import { counterName, type TableName } from '@keywright/sql/internal'
import { label } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import { familyOf } from '../../catalog/types.js'
import { counterOf } from '../../changes/keys/counters.js'
import { sequenceIn } from '../../databases/mysql/syntax.js'
import type { Examination } from '../examination.js'
import { fromTable, seekable } from './index-ends.js'
import type { Schema } from './schema.js'

/** An integer key, and how far it has got. */
export interface IntegerKey extends Place {
  /** Absent if the table is empty, or no index leads to it. */
  readonly highest: bigint | undefined
  /** The highest value that an `auto_increment`, an `autoincrement` or a counter of Keywright's has given out. */
  readonly issued: bigint | undefined
  readonly sequence: SequenceState | undefined
}

export interface SequenceState {
  readonly name: TableName
  /** On MariaDB this is the first value beyond the cache. */
  readonly next: bigint
  readonly increment: bigint
  readonly max: bigint
}

const integerOf = (text: string | undefined): bigint | undefined =>
  text !== undefined && /^-?\d+$/.test(text) ? BigInt(text) : undefined

export async function readIntegerKeys(exam: Examination, schema: Schema): Promise<IntegerKey[]> {
  const { syntax, reader, records } = exam
  const keys = exam.keys().filter(({ column }) => familyOf(column) === 'integer')
  // Rows first: a generator that is read after them cannot seem to lag behind an insert in between.
  const highest = await reader.probe(seekable(exam, schema, keys), ({ table, column }) => ({
    about: label(table),
    select: `select ${syntax.toText(`max(${syntax.quote(column.name)})`, column)} as found from ${fromTable(exam, table)}`,
  }))
  const sequences = await readSequences(exam, schema, keys)
  const counting = exam.catalog.dialect === 'sqlite' ? keys.filter(isAutoIncrement) : []
  const counted = await reader.probe(counting, ({ table, column }) => ({
    about: label(table),
    select: `select cast(${syntax.highestIssued(table, column)} as text) as found`,
  }))
  return keys.map((key) => {
    const strategy = exam.declared(key)
    const counter = strategy ? counterOf(strategy, key) : counterName(key.table, key.column.name)
    const next = isAutoIncrement(key) ? schema.storage.get(label(key.table))?.next : undefined
    // A counter's name has no schema, and outlives a change of strategy.
    const leased = key.column.generator || counter === undefined ? undefined : records.counted.get(counter)
    return {
      ...key,
      highest: integerOf(highest.get(key)?.[0]),
      issued: next === undefined ? (integerOf(counted.get(key)?.[0]) ?? leased) : next - 1n,
      sequence: sequences.get(key),
    }
  })
}

function isAutoIncrement({ column }: Place): boolean {
  return column.generator?.kind === 'auto-increment'
}

/** The sequence whose values a column takes as they are, and not inside a larger expression. */
function sequenceOf(exam: Examination, { generator, default: fallback = '' }: Column): TableName | undefined {
  if (generator?.kind === 'identity') return generator.sequence
  if (generator?.kind === 'serial')
    return /^nextval\('.*'::regclass\)$/s.test(fallback) ? generator.sequence : undefined
  return exam.catalog.product === 'MariaDB' ? sequenceIn(fallback) : undefined
}

/** Only sequences that rise and never start again. */
async function readSequences(
  exam: Examination,
  schema: Schema,
  keys: readonly Place[],
): Promise<Map<Place, SequenceState>> {
  const { syntax, reader } = exam
  const used = keys.flatMap((key) => {
    const name = sequenceOf(exam, key.column)
    const known = name && schema.sequences.get(label(name))
    if (name && known?.readable === false)
      reader.miss(label(name), 'this user may not select from the sequence')
    else if (name && !known?.cycles) return { key, name, known }
    return []
  })
  const states = await reader.probe(used, ({ name, known }) => ({
    about: label(name),
    select: known
      ? `select concat_ws(' ', last_value::numeric + case when is_called then ${known.increment} else 0 end,
          ${known.increment}, ${known.max}) as found from ${syntax.table(name)}`
      : `select concat_ws(' ', next_not_cached_value, if(increment = 0, @@auto_increment_increment, increment),
          maximum_value) as found from ${syntax.table(name)} where cycle_option = 0`,
  }))
  return new Map(
    used.flatMap((use): [Place, SequenceState][] => {
      const [next = 0n, increment = 0n, max = 0n] = states.get(use)?.[0]?.split(' ').map(BigInt) ?? []
      return increment > 0n ? [[use.key, { name: use.name, next, increment, max }]] : []
    }),
  )
}
