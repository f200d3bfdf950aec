// A generated migration shares the journal with `apply`, so that a change runs once on a database by either route.
// This file says what the migration asks of the journal and writes to it. Each database's `generated.ts` places that
// among the steps.
import { journalTable } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import { guard } from '../changes/draft/guards.js'
import { forgetRun, formatGuard, inline, recordStep, setupSteps } from '../changes/draft/own-tables.js'
import type { Step } from '../changes/draft/step.js'
import type { ChangeRequest } from '../changes/index.js'
import type { JournalledMigration, Journalling } from '../databases/generated.js'
import { databases } from '../databases/index.js'
import { DEFAULT_LOCK_TIMEOUT_MS, type OnlineRun } from '../databases/online.js'
import { JOURNAL_FORMAT, type StoredRecord } from '../journal-format.js'
import { countQuery } from '../plan/links.js'
import type { Plan } from '../plan/model.js'
import { runQueries } from './has-run.js'
import { keyMarks, signatureOf } from './signature.js'
import { shapesOf, storedPlan, storedStrategy } from './stored-plan.js'

const JOURNAL: string = journalTable.name

/**
 * The plan as a migration that keeps the journal, and changes nothing where the change has run. `earlier` has the
 * texts of the project's migrations so far. With `online`, the change may have been made that way too. Its steps
 * are for rendering only.
 */
export function asMigration(
  planned: Plan,
  request: ChangeRequest,
  catalog: Catalog,
  earlier: readonly string[],
  online?: OnlineRun,
): Plan {
  // The migration of an online change looks the journal up by itself.
  if (planned.online || planned.tables.length === 0 || planned.steps.length === 0) return planned
  const { syntax } = catalog
  const journalling = databases[catalog.dialect].generated
  const stopsWriters = planned.steps.some(({ frozen }) => frozen)
  const plan = journalling.resumes && (stopsWriters || online) ? withSetup(planned, catalog) : planned

  const lastOfSetup = formatGuard(syntax).reason
  const offset = plan.includesSetup ? plan.steps.findIndex(({ reason }) => reason === lastOfSetup) + 1 : 0
  const record = recordOf(plan, request, catalog, journalling)
  const {
    id,
    hasRun: ranUnderLocks,
    hasPartlyRun,
    asksTables,
    forget: forgetKeys,
  } = runQueries(plan, record, catalog, earlier)
  const hasRun = online ? `${ranUnderLocks}\nunion all ${online.hasRun}` : ranUnderLocks
  const migration: JournalledMigration = {
    catalog,
    tables: plan.tables,
    steps: plan.steps.slice(offset),
    offset,
    isSetUp: plan.includesSetup,
    hasRun,
    stopIfRun: (condition) =>
      guard(
        syntax,
        `Changes nothing where this database has had the change (${id}).`,
        'this database has had this change and SQL cannot pass over it here. Nothing was changed now. Mark the migration as applied in your migrator. docs/migrations.md says how.',
        `select 1 from (select 1) as one where ${condition}`,
      ),
    journalChecks: [
      ...(online?.checks ?? [noneUnfinished(catalog)]),
      ...(hasPartlyRun === undefined ? [] : [notPartlyRun(catalog, hasPartlyRun)]),
    ],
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
  const hasWayBack = plan.down.some(({ kind }) => kind !== 'guard')
  const forgetTables =
    hasWayBack && forgetKeys.length > 0
      ? recordStep('Takes these tables out of the other changes in keywright_changes.', forgetKeys)
      : []
  // After a migration that was cut off, the way back is not the remedy.
  const mayBeCutOff = journalling.resumes && plan.includesSetup && hasWayBack
  const afterFormat = plan.down.findIndex(({ reason }) => reason === lastOfSetup) + 1
  const down = mayBeCutOff ? plan.down.toSpliced(afterFormat, 0, noneUnfinished(catalog)) : plan.down
  // An entry that the way back leaves behind proves nothing by itself.
  const isReliable = plan.includesSetup || journalling.forgetIfFound !== undefined || asksTables
  return {
    ...plan,
    steps: [...plan.steps.slice(0, offset), ...journalling.up(migration)],
    down: down.concat(forget, forgetTables),
    hasRun: journalling.returnsEarly || !isReliable ? undefined : hasRun,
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

function noneUnfinished({ syntax }: Catalog): Step {
  return guard(
    syntax,
    'Checks that no change is unfinished.',
    'a change is unfinished. Run "keywright finish" or "keywright abort" first.',
    `select 1 from ${JOURNAL} where state = 'unfinished'`,
  )
}

function notPartlyRun({ syntax }: Catalog, hasPartlyRun: string): Step {
  return guard(
    syntax,
    'Checks that no table would get new keys a second time.',
    'some of these tables have had this change. Run "keywright apply" for the others and then migrate again.',
    hasPartlyRun,
  )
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
  const signature = signatureOf(catalog, request, {})
  return {
    format: JOURNAL_FORMAT,
    marks: [...keyMarks(catalog, signature, plan).values()],
    signature,
    shapes: shapesOf(plan),
    plan: storedPlan({ ...plan, steps, suspects: undefined, warnings: [], notes: [] }),
    dependents: [],
    strategy: storedStrategy(request, plan, catalog),
  }
}
