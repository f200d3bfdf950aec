import { recordStep } from '../../changes/draft/own-tables.js'
import type { Journalling } from '../generated.js'
import { syntax } from './syntax.js'

const { literal } = syntax

/** SQLite has no conditional schema change, so the migration stops where the change has run. */
export const generated: Journalling = {
  findsJournal: false,
  resumes: false,
  skips: false,
  hasColumn(table, { name, type, filled }) {
    const conditions = [
      `name = ${literal(name)}`,
      ...(type ? [`lower(type) = lower(${literal(type)})`] : []),
      ...(filled ? ['dflt_value is not null'] : []),
    ]
    return `exists (select 1 from pragma_table_info(${literal(table.name)}) where ${conditions.join(' and ')})`
  },
  up: ({ steps, stopIfRun, stopIfUnfinished, insert }) => [
    stopIfRun,
    stopIfUnfinished,
    ...steps,
    recordStep('Notes the change in the journal.', [insert('done', { step: 0, fingerprints: {} })]),
  ],
}
