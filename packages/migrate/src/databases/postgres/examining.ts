import { SEQUENCE_REACH } from '../../catalog/generators.js'
import { type Examining, LOCK_WAIT_S, type SequenceQueries } from '../examining.js'
import { syntax } from './syntax.js'

/** Old statistics must not make the planner choose a scan. A policy would hide rows, and so raises an error. */
const SETTINGS = `select set_config('lock_timeout', '${LOCK_WAIT_S}s', true), set_config('jit', 'off', true),
  set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true), set_config('row_security', 'off', true)`

const sequences: SequenceQueries = {
  feeding({ generator, default: fallback = '' }) {
    if (generator?.kind === 'identity') return generator.sequence
    const isPlain = /^nextval\('.*'::regclass\)$/s.test(fallback)
    return generator?.kind === 'serial' && isPlain ? generator.sequence : undefined
  },
  state: (sequence) => `
    select concat_ws(' ', last_value::numeric + case when is_called then seqincrement else 0 end, seqincrement, seqmax) as found
    from ${syntax.table(sequence)}, pg_sequence
    where seqrelid = ${syntax.literal(syntax.table(sequence))}::regclass and not seqcycle`,
  catchUp({ table, column }, { name, next, increment }) {
    const sequence = syntax.table(name)
    const max = `max(${syntax.quote(column.name)})`
    // A sequence that counts in strides stays on its own values.
    const value = increment === 1n ? max : `${next} + (${max} - ${next}) / ${increment} * ${increment}`
    const rows = `${syntax.table(table)} where ${syntax.quote(column.name)} < ${next + SEQUENCE_REACH}`
    return `select setval(${syntax.literal(sequence)}, ${value}) from ${rows} having ${value} >= (select last_value from ${sequence})`
  },
}

export function examiningFor(): Examining {
  return {
    beginReading: ['begin read only', SETTINGS],
    sequences,
    uuidTextCost: () =>
      'Each takes 37 bytes in the table, its indexes and every reference, where uuid takes 16.',
    longestKeyText: Number.POSITIVE_INFINITY,
  }
}
