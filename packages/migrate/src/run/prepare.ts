import type { Catalog } from '../catalog/catalog.js'
import { type ChangeRequest, draftChange } from '../changes/index.js'
import type { PlanOptions } from '../changes/request.js'
import { type MigrationConnection, readRows, readValue } from '../connection.js'
import type { Plan } from '../plan/model.js'
import { lockingPlan } from '../plan/plan-change.js'
import { withSuspects } from '../plan/suspects/settle.js'
import { refuseOffenders, withCounts } from '../plan/try-plan.js'
import type { PreparedChange } from './model.js'
import { catalogFor } from './read-catalog.js'

const MERGES_SHOWN = 100

/** Plans a change for this database and tries it against the rows, changing nothing. Throws `MIGRATION_REFUSED`, with example rows. */
export async function prepareChange(
  connection: MigrationConnection,
  change: ChangeRequest,
  options: PlanOptions = {},
): Promise<PreparedChange> {
  return prepareOn(connection, await catalogFor(connection, change, options), change, options)
}

export async function prepareOn(
  connection: MigrationConnection,
  catalog: Catalog,
  change: ChangeRequest,
  options: PlanOptions,
): Promise<PreparedChange> {
  const plan = await planAhead(connection, { ahead: catalog, present: catalog }, change, options)
  await refuseOffenders(connection, plan)
  const steps = await withCounts(connection, catalog.syntax, plan.steps)
  return { plan: { ...plan, steps }, merged: await mergesOf(connection, plan) }
}

/**
 * Plans a change for the schema as waiting migrations will leave it, and looks for suspects among the columns of
 * `present`, the schema as it is. It tries no other check against the rows. Throws `MIGRATION_REFUSED`.
 */
export function planAhead(
  connection: MigrationConnection,
  { ahead, present }: { readonly ahead: Catalog; readonly present: Catalog },
  change: ChangeRequest,
  options: PlanOptions,
): Promise<Plan> {
  const drafted = draftChange(ahead, change, options)
  return withSuspects(connection, drafted, lockingPlan(drafted), { ...options, present })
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
