// The facts that head a plan, for `plan`, `generate` and `apply` alike. They are gathered once, and then printed as
// JSON or put into words by the other files of this folder.
import { changeOf, type Impact, impactOf, type Plan, type PreparedChange } from '@keywright/migrate/internal'
import { type TypeChange, typeChangesOf, unknownWideKeys } from '../type-changes.js'
import type { Workspace } from '../workspace.js'

export interface Summary extends PreparedChange {
  readonly database: string
  readonly typeChanges: readonly TypeChange[]
  /** The keys that get 64 bits where no schema tells how the application reads them. */
  readonly wideKeys: readonly string[]
  readonly impact: Impact
}

/** Call it before the change runs, as it measures the tables. */
export async function summaryOf(workspace: Workspace, prepared: PreparedChange): Promise<Summary> {
  const { database, catalog } = workspace
  const { plan } = prepared
  return {
    ...prepared,
    database: database.description,
    typeChanges: typeChangesOf(workspace, plan),
    wideKeys: unknownWideKeys(workspace, plan),
    impact: await impactOf(database.session, catalog, plan),
  }
}

export function rowsRewritten({ rewritten }: Impact): number {
  return rewritten.reduce((sum, { rows }) => sum + rows, 0)
}

/** The fields that `--json` has for it. */
export function summaryJson({ plan, typeChanges, impact, merged }: Summary): object {
  const { title, tree, warnings, notes } = plan
  const { reads, writes, everywhere } = impact.pauses
  return {
    typeChanges,
    title,
    tree,
    rows: rowsRewritten(impact),
    rewritten: impact.rewritten,
    pauses: { reads, writes, tables: everywhere ? 'all' : impact.paused },
    disk: impact.disk ?? null,
    onFailure: impact.onFailure,
    wayBack: wayBackOf(plan),
    warnings,
    notes,
    merged,
  }
}

function wayBackOf(plan: Plan): { abort: boolean; reverseMigration: boolean } {
  return { abort: plan.online !== undefined, reverseMigration: changeOf(plan).reverse !== undefined }
}
