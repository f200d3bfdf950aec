import type { Catalog } from '../../catalog/catalog.js'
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
    return `select setval(${syntax.literal(sequence)}, ${value}) from ${syntax.table(table)} having ${value} >= (select last_value from ${sequence})`
  },
}

export function examiningFor({ collations = [] }: Catalog): Examining {
  return {
    beginReading: ['begin read only', SETTINGS],
    sequences,
    ignoresCase: ({ type, collation }) =>
      type === 'citext' || collations.some(({ name, deterministic }) => name === collation && !deterministic),
    bytewise: ({ type }) => (type === 'citext' ? { type: 'text', collation: '"C"' } : { collation: '"C"' }),
    uuidTextCost: () =>
      'Each takes 37 bytes in the table, its indexes and every reference, where uuid takes 16.',
    longestKeyText: Number.POSITIVE_INFINITY,
  }
}
