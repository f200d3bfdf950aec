import { label } from '../../catalog/lookup.js'
import { placeLabel } from '../../catalog/references.js'
import type { Examination } from '../examination.js'
import { runSql } from '../fixes/command.js'
import type { Finding } from '../model.js'
import type { IntegerKey, SequenceState } from '../read/integer-keys.js'
import { about, grouped } from '../wording.js'

/** `auto_increment`, SQLite's generators and Keywright's counters all step over stored keys by themselves. */
export function checkSequences(exam: Examination, keys: readonly IntegerKey[]): Finding[] {
  return keys.flatMap((key): Finding[] => {
    const { sequence, highest } = key
    if (!sequence || highest === undefined || highest < sequence.next) return []
    // A sequence that ran out is often restarted below zero, where the range is still free.
    if (sequence.next < 0n && highest > 0n) return []
    return [
      {
        code: 'SEQUENCE_BEHIND',
        severity: 'error',
        ...about(key),
        message: `${label(sequence.name)} goes on at ${grouped(sequence.next)}, but ${placeLabel(key)} already holds ${grouped(highest)}, as after an import. Inserts fail on each key that is taken.`,
        fix: runSql([catchUp(exam, key, sequence, highest)]),
      },
    ]
  })
}

/** It never lowers the sequence, and keeps one that counts in strides on its own values. */
function catchUp(
  { syntax, catalog }: Examination,
  { table, column }: IntegerKey,
  { name, next, increment }: SequenceState,
  highest: bigint,
): string {
  const sequence = syntax.table(name)
  if (catalog.dialect === 'mysql') return `select setval(${sequence}, ${highest})`
  const max = `max(${syntax.quote(column.name)})`
  const value = increment === 1n ? max : `${next} + (${max} - ${next}) / ${increment} * ${increment}`
  return `select setval(${syntax.literal(sequence)}, ${value}) from ${syntax.table(table)} having ${value} >= (select last_value from ${sequence})`
}
