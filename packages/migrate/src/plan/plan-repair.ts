import { passToChildren } from '../changes/draft/children.js'
import type { Draft } from '../changes/draft/draft.js'
import { databases } from '../databases/index.js'
import { refuseAny } from '../refusal.js'
import { partitionKeyProblems } from './obstacles.js'
import { guardForeignKeys } from './plan-change.js'
import { renderStatements } from './render.js'

/**
 * The commented SQL that reaches a draft's shape, for a person to read and run at once. It has no way back, and
 * leaves it to the database to refuse a table that no command would change. Throws `MIGRATION_REFUSED`.
 */
export function repairScript(draft: Draft): string {
  const { catalog, up } = draft
  const { dialect } = catalog
  const database = databases[dialect]
  passToChildren(draft)
  const edits = draft.changes.map(({ before, after }) => ({
    before,
    after: database.define(before, after),
    values: up.valuesOf(before),
  }))
  refuseAny('No SQL can do this yet.', edits.flatMap(partitionKeyProblems))
  guardForeignKeys(draft, edits)
  const steps = database.locking.steps({ ...up, edits, byHand: true }, catalog)
  return renderStatements({ dialect, steps, down: [] }, { transaction: 'own' })
    .map(({ sql, comment }) => (comment ? `-- ${comment}\n${sql};` : `${sql};`))
    .join('\n')
}
