import { label } from '../../catalog/lookup.js'
import { placeLabel } from '../../catalog/references.js'
import type { Examination } from '../examination.js'
import { runSql } from '../fixes.js'
import type { Finding } from '../model.js'
import type { MeasuredKey } from '../read/integer-keys.js'
import { about, grouped } from '../wording.js'

/** `auto_increment`, SQLite's generators and Keywright's counters all step over stored keys by themselves. */
export function checkSequences(exam: Examination, keys: readonly MeasuredKey[]): Finding[] {
  const { sequences } = exam.database
  if (!sequences) return []
  return keys.flatMap((key): Finding[] => {
    const { sequence, highestInReach: highest } = key
    if (!sequence || highest === undefined || highest < sequence.next) return []
    // A sequence that ran out is often restarted below zero, where the range is still free.
    if (sequence.next < 0n && highest > 0n) return []
    return [
      {
        code: 'SEQUENCE_BEHIND',
        severity: 'error',
        ...about(key),
        message: `${label(sequence.name)} goes on at ${grouped(sequence.next)}, but ${placeLabel(key)} already holds ${grouped(highest)}, as after an import. Inserts fail on each key that is taken.`,
        fix: runSql([sequences.catchUp(key, sequence, highest)]),
      },
    ]
  })
}
