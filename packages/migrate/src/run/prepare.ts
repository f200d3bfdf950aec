import type { Catalog } from '../catalog/catalog.js'
import type { Syntax } from '../catalog/syntax.js'
import { Draft } from '../changes/draft/draft.js'
import type { Step } from '../changes/draft/step.js'
import type { Change, PlanOptions } from '../changes/request.js'
import { type MigrationConnection, readRows, readValue } from '../connection.js'
import type { Plan } from '../plan/model.js'
import { planIn } from '../plan/plan-change.js'
import { withSuspects } from '../plan/suspects/settle.js'
import { refusal } from '../refusal.js'
import type { PreparedChange } from './model.js'
import { catalogFor } from './read-catalog.js'

const EXAMPLES = 5
const MERGES_SHOWN = 100

/** Plans a change for this database and tries it against the rows, changing nothing. Throws `MIGRATION_REFUSED`, with example rows. */
export async function prepareChange(
  connection: MigrationConnection,
  change: Change,
  options: PlanOptions = {},
): Promise<PreparedChange> {
  return prepareOn(connection, await catalogFor(connection, change, options), change, options)
}

export async function prepareOn(
  connection: MigrationConnection,
  catalog: Catalog,
  change: Change,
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
  change: Change,
  options: PlanOptions,
): Promise<Plan> {
  const draft = new Draft(ahead, options)
  return withSuspects(connection, draft, change, planIn(draft, change), { ...options, present })
}

export async function refuseOffenders(connection: MigrationConnection, plan: Plan): Promise<void> {
  const found: string[] = []
  for (const { offenders } of plan.steps) {
    if (!offenders) continue
    const rows = await readRows(connection, `${offenders.query} limit ${EXAMPLES}`)
    const examples = rows.map((row) =>
      Object.entries(row)
        .map(([name, value]) => `${name} = ${shown(value)}`)
        .join(', '),
    )
    if (rows.length > 0) found.push(`- ${offenders.problem} For example:\n    ${examples.join('\n    ')}`)
  }
  if (found.length > 0)
    throw refusal(`The rows do not allow "${plan.title}", and nothing was changed.\n${found.join('\n')}`)
}

function shown(value: string | null): string {
  if (value === null || /^-?\d+$/.test(value)) return String(value)
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value)
}

export async function withCounts(
  connection: MigrationConnection,
  syntax: Syntax,
  steps: readonly Step[],
): Promise<Step[]> {
  const counted: Step[] = []
  for (const step of steps) {
    const table = step.rewrites && step.table
    const rows = table && (await readValue(connection, `select count(*) from ${syntax.table(table)}`))
    counted.push(rows ? { ...step, rows: Number(rows) } : step)
  }
  return counted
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
