import { definitionOf } from '@keywright/core/internal'
import { label } from '../../catalog/lookup.js'
import { placeLabel } from '../../catalog/references.js'
import type { Examination } from '../examination.js'
import type { Finding } from '../model.js'
import type { MeasuredKey } from '../read/integer-keys.js'
import { about, grouped } from '../wording.js'
import { lifetimeOf } from './epochs.js'

/** A setting that rounds does no harm while every key fits a number, as counted ones do for good. */
export function checkRounding(exam: Examination, keys: readonly MeasuredKey[]): Finding[] {
  if (exam.project.rounding.length === 0) return []
  const wide = keys.flatMap((key) => {
    const evidence = beyondNumbers(exam, key)
    return evidence ? { key, evidence } : []
  })
  return exam.project.rounding.flatMap(({ problem, edit, only }): Finding[] => {
    const place = only && exam.placeAt(only)
    const [first, ...more] = only
      ? wide.filter(({ key }) => exam.holders(key).some(({ column }) => column === place?.column))
      : wide
    if (!first) return []
    const others = more.length > 0 ? ` So do ${more.length} more.`.replace('do 1 ', 'does 1 ') : ''
    return [
      {
        code: 'UNSAFE_NUMBER',
        severity: 'error',
        ...about(place ?? first.key),
        message: `${problem} A number is exact up to 2^53 only, and ${placeLabel(first.key)} ${first.evidence}.${others}`,
        fix: { kind: 'edit', text: edit },
      },
    ]
  })
}

function beyondNumbers(exam: Examination, key: MeasuredKey): string | undefined {
  if (key.highest !== undefined && key.highest > Number.MAX_SAFE_INTEGER)
    return `holds ${grouped(key.highest)}`
  const layout = lifetimeOf(exam, key)
  if (layout) return layout.timeBits + layout.timeShift > 53 ? 'takes time-based keys beyond that' : undefined
  const declared = exam.declared(key)
  // Keywright's adapters refuse to start on a driver that rounds.
  if (declared)
    return definitionOf(declared).valueType === 'number' ? undefined : 'is declared as a 64-bit key'
  const applied = key.column.generator ? undefined : exam.records.applied.get(label(key.table))
  return applied === 'tsid' || applied === 'snowflake' ? `takes ${applied} keys` : undefined
}
