import type { Catalog } from '../catalog/catalog.js'
import { tableAt } from '../catalog/lookup.js'
import { childrenOf } from '../catalog/partitions.js'
import { type DraftedChange, hasEffect } from '../changes/change.js'
import type { Direction, Draft } from '../changes/draft/draft.js'
import { guard, noOrphans } from '../changes/draft/guards.js'
import { inWords, isAside } from '../changes/draft/notes.js'
import { forgetRun, formatGuard, setupSteps } from '../changes/draft/own-tables.js'
import { type Edit, foreignKeyWork } from '../changes/draft/reshape.js'
import { guardRowSecurity } from '../changes/draft/row-security.js'
import { inStage, type Step } from '../changes/draft/step.js'
import { type ChangeRequest, draftChange } from '../changes/index.js'
import type { PlanOptions } from '../changes/request.js'
import { keyMapGuards } from '../changes/user-maps/suspect-maps.js'
import { databases } from '../databases/index.js'
import { linksToVerify } from './links.js'
import type { Plan } from './model.js'
import { checkObstacles } from './obstacles.js'
import { suspectGuards } from './suspects/guards.js'
import { replacedKeyMaps } from './suspects/key-maps.js'
import { readLeave } from './suspects/leave.js'
import { searchFor } from './suspects/search.js'

/** Works a change out for a schema. It reads no rows and has no effects. Throws `MIGRATION_REFUSED`. */
export function planChange(catalog: Catalog, request: ChangeRequest, options: PlanOptions = {}): Plan {
  return lockingPlan(draftChange(catalog, request, options))
}

/** The plan that makes a change under locks. It adds the guards that every change needs to the draft. */
export function lockingPlan(change: DraftedChange): Plan {
  const { draft, request, title } = change
  const { syntax, catalog, migrator } = draft
  const database = databases[catalog.dialect]
  const tables = draft.changes.map((each) => ({ ...each, after: database.define(each.before, each.after) }))
  const up = tables.map(({ before, after }) => ({ before, after, values: draft.up.valuesOf(before) }))
  const down = tables.map(({ before, after }) => ({
    before: after,
    after: before,
    values: draft.down.valuesOf(before),
  }))
  checkObstacles(draft, up)
  guardForeignKeys(draft, up)
  // A retyped key keeps every value, so a column that is missed loses no link.
  if (!hasEffect(change, 'retyped') && tables.length > 0) {
    const search = searchFor(change)
    draft.up.guards.push(...suspectGuards(search), ...keyMapGuards(replacedKeyMaps(change)))
  }
  guardRowSecurity(draft)
  const includesSetup = draft.needsSetup || draft.up.record.length + draft.down.record.length > 0
  if (includesSetup && tables.length > 0) {
    draft.down.guards.unshift(formatGuard(syntax))
    draft.down.closing.push(forgetRun(syntax, title))
  }
  const stepsOf = ({ guards, lookups, record, closing }: Direction, edits: readonly Edit[]): Step[] => {
    const distinct = [...new Map(guards.map((step) => [step.sql[0], step])).values()]
    if (edits.length === 0)
      return [...inStage('check', distinct), ...inStage('record', [...record, ...closing])]
    return database.locking.steps({ edits, guards: distinct, lookups, record, closing, migrator }, catalog)
  }
  const finish = (steps: readonly Step[]): Step[] =>
    steps
      .filter((step) => step.sql.length > 0)
      .map((step) =>
        step.rewrites && step.table ? { ...step, rows: tableAt(catalog, step.table)?.estimatedRows } : step,
      )
  const { irreversible } = draft
  const rekeyed = change.keys
    .filter(({ effect }) => effect === 'remapped' || effect === 'merged')
    .map(({ table }) => table)
  return {
    kind: request.kind,
    title,
    dialect: catalog.dialect,
    steps: finish([...(includesSetup ? setupSteps(catalog, rekeyed) : []), ...stepsOf(draft.up, up)]),
    down: finish(
      irreversible
        ? [guard(syntax, 'This change has no way back.', irreversible, 'select 1')]
        : stepsOf(draft.down, down),
    ),
    includesSetup,
    // Another database has other partitions, and an ORM knows only their parent.
    tables: tables.filter(({ before }) => !before.isPartition),
    redeclared: draft.redeclared.filter(({ before }) => !before.isPartition),
    links: linksToVerify(draft, up),
    tree: draft.tree,
    merges: draft.merges,
    left: readLeave(catalog, request).entries,
    warnings: inWords(draft.warnings),
    notes: inWords(draft.notes),
    asides: inWords(draft.notes.filter(isAside)),
  }
}

/** A foreign key that is put back checks its rows. Any orphan must show before the first change, not then. */
export function guardForeignKeys(draft: Draft, edits: readonly Edit[]): void {
  const { catalog, syntax } = draft
  for (const { table: name, drop } of foreignKeyWork(catalog, edits)) {
    const table = tableAt(catalog, name)
    // The guard would read the tables that inherit from it, in which its foreign keys do not hold.
    if (table && !table.partitionKey && childrenOf(catalog, table).length > 0) continue
    for (const key of drop) {
      if (table && !key.options?.includes('not valid'))
        draft.up.guards.push(noOrphans(syntax, table, { ...key, table: name }))
    }
  }
}
