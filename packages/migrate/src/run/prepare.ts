import type { Catalog } from '../catalog/catalog.js'
import { type ChangeRequest, draftChange } from '../changes/index.js'
import type { PlanOptions } from '../changes/request.js'
import { type MigrationConnection, readRows, readValue } from '../connection.js'
import type { OnlineRun } from '../databases/online.js'
import type { Plan } from '../plan/model.js'
import { lockingPlan } from '../plan/plan-change.js'
import { assertOnline, planOnline } from '../plan/plan-online.js'
import { withSuspects } from '../plan/suspects/settle.js'
import { refuseOffenders, withCounts } from '../plan/try-plan.js'
import { asMigration } from './generated.js'
import { Journal } from './journal.js'
import { earlierRun } from './last-run.js'
import type { PreparedChange, PrepareOptions } from './model.js'
import { catalogFor } from './read-catalog.js'
import { signatureOf } from './signature.js'
import { planOf } from './stored-plan.js'

const MERGES_SHOWN = 100

/**
 * Plans a change for this database and tries it against the rows, changing nothing. If the database has begun or
 * made it online, the plan is the journal's, since the schema no longer shows where it started.
 * Throws `MIGRATION_REFUSED`, with example rows.
 */
export async function prepareChange(
  connection: MigrationConnection,
  change: ChangeRequest,
  options: PrepareOptions = {},
): Promise<PreparedChange> {
  const catalog = await catalogFor(connection, change, options)
  const prepare = plannerFor(connection, catalog, change, options)
  if (!options.online) return prepare()
  const entries = await new Journal(connection, catalog).entries()
  const earlier = earlierRun(entries, signatureOf(catalog, change, options), catalog)
  return earlier?.plan.online ? { plan: planOf(earlier, catalog) } : prepare()
}

/** Gives the function that plans the change. What cannot be made online here is refused at once. */
export function plannerFor(
  connection: MigrationConnection,
  catalog: Catalog,
  change: ChangeRequest,
  options: PrepareOptions,
): () => Promise<PreparedChange> {
  if (!options.online) return () => prepareLocking(connection, catalog, change, options)
  assertOnline(catalog, change, options)
  const withJournal = (locking: Plan, online?: OnlineRun): Plan =>
    asMigration(locking, change, catalog, [], online)
  return async () => ({ plan: await planOnline(connection, catalog, change, options, withJournal) })
}

async function prepareLocking(
  connection: MigrationConnection,
  catalog: Catalog,
  change: ChangeRequest,
  options: PlanOptions,
): Promise<PreparedChange> {
  const plan = await planAhead(connection, { ahead: catalog, present: catalog }, change, options)
  await refuseOffenders(connection, plan)
  return { plan, merged: await mergesOf(connection, plan) }
}

/**
 * Plans a change for the schema as waiting migrations will leave it, and looks for suspects among the columns of
 * `present`, the schema as it is. It tries no other check against the rows. Throws `MIGRATION_REFUSED`.
 */
export async function planAhead(
  connection: MigrationConnection,
  { ahead, present }: { readonly ahead: Catalog; readonly present: Catalog },
  change: ChangeRequest,
  options: PlanOptions,
): Promise<Plan> {
  const drafted = draftChange(ahead, change, options)
  const plan = await withSuspects(connection, drafted, lockingPlan(drafted), { ...options, present })
  return { ...plan, steps: await withCounts(connection, present.syntax, plan.steps) }
}

async function mergesOf(
  connection: MigrationConnection,
  { merges }: Plan,
): Promise<PreparedChange['merged']> {
  if (merges === undefined) return undefined
  const count = Number(await readValue(connection, `select count(*) from (${merges}) as merges`))
  const rows = await readRows(connection, `${merges} order by external_id limit ${MERGES_SHOWN}`)
  return {
    count,
    examples: rows.map((row) => ({
      externalId: row.external_id ?? '',
      internalIds: Number(row.internal_ids),
    })),
  }
}
