import { counterName } from '@keywright/sql/internal'
import { SEQUENCE_REACH } from '../../catalog/generators.js'
import { label, sameTable } from '../../catalog/lookup.js'
import type { Place } from '../../catalog/model.js'
import { familyOf } from '../../catalog/types.js'
import { counterOf } from '../../changes/keys/counters.js'
import type { SequenceState } from '../../databases/examining.js'
import type { Examination } from '../examination.js'
import { orderedRows, seekable } from './index-ends.js'

/** An integer key, and how far it has got. */
export interface MeasuredKey extends Place {
  /** Absent if the table is empty, or no index leads to it. */
  readonly highest: bigint | undefined
  /** The same, without the keys that its sequence will never reach, such as time-based ones beside a kept default. */
  readonly highestInReach: bigint | undefined
  /** The highest value that an `auto_increment`, an `autoincrement` or a counter of Keywright's has given out. */
  readonly issued: bigint | undefined
  readonly sequence: SequenceState | undefined
}

const integerOf = (text: string | undefined): bigint | undefined =>
  text !== undefined && /^-?\d+$/.test(text) ? BigInt(text) : undefined

export async function readIntegerKeys(exam: Examination): Promise<MeasuredKey[]> {
  const { syntax, reader, records } = exam
  const keys = exam.keys().filter(({ column }) => familyOf(column) === 'integer')
  const readHighest = (
    places: readonly Place[],
    where?: (key: Place) => string,
  ): Promise<Map<Place, string[]>> =>
    reader.probe(places, (key) => ({
      about: label(key.table),
      select: `select ${syntax.toText(`max(${syntax.quote(key.column.name)})`, key.column)} as found from ${orderedRows(exam, key)}${where?.(key) ?? ''}`,
    }))
  // Rows first: a generator that is read after them cannot seem to lag behind an insert in between.
  const highest = await readHighest(seekable(exam, keys))
  const earlier = await readSequences(exam, keys)
  const reachOf = (key: Place): bigint => (earlier.get(key)?.next ?? 0n) + SEQUENCE_REACH
  const outOfReach = [...earlier.keys()].filter(
    (key) => (integerOf(highest.get(key)?.[0]) ?? 0n) >= reachOf(key),
  )
  const inReach = await readHighest(
    outOfReach,
    (key) => ` where ${syntax.quote(key.column.name)} < ${reachOf(key)}`,
  )
  const sequences = new Map([...earlier, ...(await readSequences(exam, outOfReach))])
  return keys.map((key) => {
    const strategy = exam.declared(key)
    const counter = strategy ? counterOf(strategy, key) : counterName(key.table, key.column.name)
    const generated = key.column.generator?.kind === 'auto-increment' ? key.table.lastGenerated : undefined
    // A counter's name has no schema, and outlives a change of strategy.
    const leased = key.column.generator || counter === undefined ? undefined : records.counted.get(counter)
    return {
      ...key,
      highest: integerOf(highest.get(key)?.[0]),
      highestInReach: integerOf((outOfReach.includes(key) ? inReach : highest).get(key)?.[0]),
      issued: integerOf(generated) ?? leased,
      sequence: sequences.get(key),
    }
  })
}

/** Only sequences that rise and never start again. */
async function readSequences(exam: Examination, keys: readonly Place[]): Promise<Map<Place, SequenceState>> {
  const { catalog, reader } = exam
  const { sequences } = exam.database
  const states = new Map<Place, SequenceState>()
  if (!sequences) return states
  const forbidden = catalog.sequences?.filter((sequence) => sequence.forbidden) ?? []
  const used = keys.flatMap((key) => {
    const name = sequences.feeding(key.column)
    if (!name) return []
    if (!forbidden.some((sequence) => sameTable(sequence, name))) return { key, name }
    reader.miss(label(name), 'this user may not select from the sequence')
    return []
  })
  const found = await reader.probe(used, ({ name }) => ({
    about: label(name),
    select: sequences.state(name),
  }))
  for (const [{ key, name }, [text]] of found) {
    const [next = 0n, increment = 0n, max = 0n] = text?.split(' ').map(BigInt) ?? []
    if (increment > 0n) states.set(key, { name, next, increment, max })
  }
  return states
}
