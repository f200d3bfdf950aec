// A generated migration shares the journal with `apply`, so that a change runs once on a database by either route.
// This file says what the migration asks of the journal and writes to it. Each database's `generated.ts` places that
// among the steps.
import { journalTable } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import { columnOf } from '../catalog/lookup.js'
import { shortHash } from '../catalog/standard-sql.js'
import { guard } from '../changes/draft/guards.js'
import { forgetRun, formatGuard, inline, setupSteps } from '../changes/draft/own-tables.js'
import type { Step } from '../changes/draft/step.js'
import { type ChangeRequest, changeOf } from '../changes/index.js'
import type { JournalledMigration, Journalling } from '../databases/generated.js'
import { databases } from '../databases/index.js'
import { DEFAULT_LOCK_TIMEOUT_MS } from '../databases/online.js'
import { JOURNAL_FORMAT, type StoredRecord } from '../journal-format.js'
import { countQuery } from '../plan/links.js'
import type { Plan } from '../plan/model.js'
import { signatureOf } from './last-run.js'
import { shapesOf, storedPlan, storedStrategy } from './stored-plan.js'

const JOURNAL: string = journalTable.name

/**
 * The plan as a migration that keeps the journal, and changes nothing where the change has run. `earlier` has the
 * texts of the project's migrations so far. Its steps are for rendering only.
 */
export function asMigration(
  planned: Plan,
  request: ChangeRequest,
  catalog: Catalog,
  earlier: readonly string[],
): Plan {
  // The migration of an online change looks the journal up by itself.
  if (planned.online || planned.tables.length === 0 || planned.steps.length === 0) return planned
  const { syntax } = catalog
  const journalling = databases[catalog.dialect].generated
  const stopsWriters = planned.steps.some(({ frozen }) => frozen)
  const plan = journalling.resumes && stopsWriters ? withSetup(planned, catalog) : planned
  if (!plan.includesSetup && !journalling.findsJournal) return plan

  const lastOfSetup = formatGuard(syntax).reason
  const offset = plan.includesSetup ? plan.steps.findIndex(({ reason }) => reason === lastOfSetup) + 1 : 0
  const record = recordOf(plan, request, catalog, journalling)
  const marks = marksOf(record)
  const id = `change ${shortHash(marks.join(), 12)}`
  // A project may hold one change twice. Its second migration is due until the database has had two.
  const turn = earlier.filter((text) => text.includes(id)).length + 1
  const isMarked = marks.map(
    (mark) => `length(replace(record, ${syntax.literal(mark)}, '')) < length(record)`,
  )
  const runs = `select count(*) as runs from ${JOURNAL} where state = 'done' and ${isMarked.join(' and ')}`
  const traces = tracesOf(plan, journalling)
  const isVisible = traces.length > 0 ? ` and (${traces.join(' or ')})` : ''
  const hasRun = `select 1 from (${runs}) as journal where runs >= ${turn}${isVisible}`
  const migration: JournalledMigration = {
    steps: plan.steps.slice(offset),
    offset,
    hasRun,
    stopIfRun: guard(
      syntax,
      `Goes no further where this database has had the change (${id}).`,
      'this database has had this change. Nothing was changed now. Mark the migration as applied: see "One journal" in docs/migrations.md.',
      hasRun,
    ),
    stopIfUnfinished: guard(
      syntax,
      'Checks that no change is unfinished.',
      'a change is unfinished. Run "keywright finish" or "keywright abort" first.',
      `select 1 from ${JOURNAL} where state = 'unfinished'`,
    ),
    counts: {
      rows: plan.tables.map(({ before }) => `select count(*) from ${syntax.table(before)}`),
      links: plan.links.map(({ before, after }) => ({
        before: countQuery(syntax, before),
        after: countQuery(syntax, after),
      })),
    },
    insert(state, progress) {
      const now = inline(syntax, syntax.dialect.nowMs)
      const texts = [plan.title, state, JSON.stringify(record), JSON.stringify(progress)].map(syntax.literal)
      return `insert into ${JOURNAL} (id, title, state, record, progress, started_at, finished_at)
select coalesce(max(id), 0) + 1, ${texts.join(', ')}, ${now}, ${state === 'done' ? now : 'null'} from ${JOURNAL}`
    },
  }
  const forget = plan.includesSetup ? [] : (journalling.forgetIfFound?.(forgetRun(syntax, plan.title)) ?? [])
  return {
    ...plan,
    steps: [...plan.steps.slice(0, offset), ...journalling.up(migration)],
    down: plan.down.concat(forget),
    hasRun: journalling.skips ? undefined : hasRun,
  }
}

/**
 * The migration with the settings that it needs, and a timeout on its locks. `planned` is the plan that it was made
 * from. Where the migrator's own settings decide, it stays as it is.
 */
export function withTimeouts(
  migration: Plan,
  planned: Plan,
  lockTimeoutMs: number = DEFAULT_LOCK_TIMEOUT_MS,
): Plan {
  const { timed } = databases[migration.dialect].generated
  if (!timed) return migration
  const wrap = (steps: readonly Step[], locking: readonly Step[] | undefined): readonly Step[] =>
    steps.length === 0 ? steps : timed(steps, locking, lockTimeoutMs)
  return {
    ...migration,
    // Where an online change has run, its migration must lock nothing.
    steps: wrap(migration.steps, planned.online ? undefined : planned.steps),
    down: wrap(migration.down, planned.down),
  }
}

function withSetup(plan: Plan, catalog: Catalog): Plan {
  const { syntax } = catalog
  if (plan.includesSetup) return plan
  return {
    ...plan,
    includesSetup: true,
    steps: [...setupSteps(catalog), ...plan.steps],
    down: [formatGuard(syntax), ...plan.down, forgetRun(syntax, plan.title)],
  }
}

/** It leaves out what is true only of the database on which the migration was generated, such as counts and views. */
function recordOf(
  plan: Plan,
  request: ChangeRequest,
  catalog: Catalog,
  { resumes }: Journalling,
): StoredRecord {
  const steps = resumes ? plan.steps.map((step) => ({ ...step, rows: undefined })) : []
  return {
    format: JOURNAL_FORMAT,
    signature: signatureOf(request, {}),
    shapes: shapesOf(plan),
    plan: storedPlan({ ...plan, steps, suspects: undefined, warnings: [], notes: [] }),
    dependents: [],
    strategy: storedStrategy(request, plan, catalog),
  }
}

/**
 * The pieces of text by which SQL knows a record of this change. Keys must not be replaced twice, whatever the tables
 * were like. Any other command may be given again to do what is still missing, and is then another change.
 */
function marksOf({ signature, shapes, plan }: StoredRecord): string[] {
  const fields = changeOf(plan).replacesKeys ? [{ signature }] : [{ signature }, { shapes }]
  return fields.map((field) => JSON.stringify(field).slice(1, -1))
}

/** Conditions that show that a column is no longer as it was. If none holds, the tables were made anew since the entry. */
function tracesOf(plan: Plan, { hasColumn }: Journalling): string[] {
  // A default can be put back by hand, and that must not bring new keys.
  const trustsDefaults = !changeOf(plan).replacesKeys
  return plan.tables.flatMap(({ before: table, after }) =>
    after.columns.flatMap(({ name, type, generator, default: fallback }) => {
      const old = columnOf(table, name)
      if (!old) return hasColumn(table, { name })
      if (old.type !== type) return `not ${hasColumn(table, { name, type: old.type })}`
      const wasFilled = old.generator !== undefined || old.default !== undefined
      const isFilled = generator !== undefined || fallback !== undefined
      return trustsDefaults && wasFilled && !isFilled ? `not ${hasColumn(table, { name, filled: true })}` : []
    }),
  )
}
