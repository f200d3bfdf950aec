import { recordStep } from '../../changes/draft/own-tables.js'
import type { Journalling } from '../generated.js'
import { skipping } from './conditional.js'
import { syntax } from './syntax.js'

const { literal } = syntax

export const generated: Journalling = {
  resumes: false,
  returnsEarly: false,
  hasColumn(table, { name, type, filled }) {
    const conditions = [
      `name = ${literal(name)}`,
      ...(type ? [`lower(type) = lower(${literal(type)})`] : []),
      ...(filled ? ['dflt_value is not null'] : []),
    ]
    return `exists (select 1 from pragma_table_info(${literal(table.name)}) where ${conditions.join(' and ')})`
  },
  up(migration) {
    const { steps, isSetUp, journalChecks, insert } = migration
    if (!isSetUp) return skipping(migration, steps)
    const note = recordStep('Notes the change in keywright_changes.', [
      insert('done', { step: 0, fingerprints: {} }),
    ])
    return [...journalChecks, ...skipping(migration, [...steps, note])]
  },
}
