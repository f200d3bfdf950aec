import {
  asMigration,
  CLOSES_TABLES,
  changeOf,
  type Plan,
  type PreparedChange,
  planAhead,
  planChange,
  prepareChange,
  withTimeouts,
} from '@keywright/migrate/internal'
import { createsOwnTables, markerOf } from '../orms/marker.js'
import type { PastMigration } from '../orms/orm.js'
import { assertNonePending, replayPending } from '../orms/pending.js'
import { askFor } from '../orms/validation.js'
import { allOrNothing } from '../project/all-or-nothing.js'
import { refusal } from '../terminal/refusal.js'
import type { SchemaEdits, Workspace } from './workspace.js'

interface DraftMigration {
  /** The change as `plan` shows it. For an online one these are not the migration's steps. */
  readonly prepared: PreparedChange
  readonly schema: SchemaEdits
  /** Whether the project has this change already, so that `write` must not be called. */
  readonly needless: boolean
  /** Whether the database needs no change, so that `write` saves only the edits. */
  readonly onlyEdits: boolean
  /** Saves the migration with the workspace's draft, or leaves the project as it was. Gives the migration's files. */
  write(): Promise<string[]>
}

interface Planned extends PreparedChange {
  /** The steps of `apply --online`, where `plan` has those of the migration. */
  readonly onlineSteps?: Plan['steps']
  /** Whether the project has this change already, given the edits that its schema still needs. */
  isInPlace(schema: SchemaEdits): boolean
}

/** Plans a migration and makes its schema edits in the draft. Nothing is saved yet. */
export async function draftMigration(workspace: Workspace, lockTimeoutMs?: number): Promise<DraftMigration> {
  const { orm, database, catalog, draft, change, request } = workspace
  const planFor = request.online ? planOnline : planAfterPending
  const { plan: planned, merged, onlineSteps, isInPlace } = await planFor(workspace)
  const reviewed = planned.steps.length > 0 ? orm.review?.(planned) : undefined
  const plan = { ...planned, warnings: [...planned.warnings, ...(reviewed ?? [])] }
  const earlier = (await orm.history(database)).map(({ text }) => text)
  const migration = withTimeouts(asMigration(plan, change, catalog, earlier), plan, lockTimeoutMs)
  const schema = workspace.edit(migration)
  const marker = markerOf(migration, change, request.target)
  const onlyEdits = plan.steps.length === 0 && schema.edits.length + schema.manual.length > 0
  const write = async (): Promise<string[]> => {
    if (!onlyEdits || orm.recordsEdits)
      return orm.writeMigration({ name: nameOf(plan), plan: migration, marker, manual: schema.manual })
    // Here the edits are the whole change, and half of them would be taken for all of it.
    if (schema.manual.length > 0)
      throw refusal(
        `The database needs no change, but the schema does, and nothing was edited. ${askFor(schema.manual)}`,
      )
    draft.save()
    return []
  }
  return {
    prepared: { plan: { ...plan, steps: onlineSteps ?? plan.steps }, merged },
    schema,
    needless: !onlyEdits && isInPlace(schema),
    onlyEdits,
    write: () => allOrNothing(draft, write),
  }
}

/** Plans from the database as it will be once the waiting migrations that can be replayed have run. */
async function planAfterPending(workspace: Workspace): Promise<Planned> {
  const { orm, database, change, planOptions } = workspace
  const isSetup = changeOf(change).onlyOwnTables
  const { catalog, history, replayed } = replayPending(
    workspace.catalog,
    await orm.history(database),
    planOptions,
  )
  // Other databases need Keywright's tables even if this one has them.
  const tables = catalog.tables.filter(({ name }) => !isSetup || !name.startsWith('keywright_'))
  const ahead =
    isSetup || replayed.length > 0 ? planChange({ ...catalog, tables }, change, planOptions) : undefined
  const builtOn = replayed.filter(({ concerns }) => ahead && concerns(ahead)).map(({ name }) => name)
  const schemas = { ahead: catalog, present: workspace.catalog }
  const { plan, merged }: PreparedChange =
    ahead && (isSetup || builtOn.length > 0)
      ? { plan: isSetup ? ahead : await planAhead(database.session, schemas, change, planOptions) }
      : await prepareChange(database.session, change, planOptions)
  assertNonePending(plan, catalog, history, orm.migrateCommand)
  const notes = builtOn.map(
    (name) => `This builds on ${name}, which has not run here. Rows are checked when the migrations run.`,
  )
  return {
    plan: { ...plan, notes: [...plan.notes, ...notes], asides: [...(plan.asides ?? []), ...notes] },
    merged,
    isInPlace: ({ edits }) =>
      isSetup ? edits.length === 0 && hasSetUp(history, plan) : plan.steps.length === 0,
  }
}

/** It may be written before, while or after the change runs online, and holds the same SQL each time. */
async function planOnline(workspace: Workspace): Promise<Planned> {
  const { orm, database, catalog, change, planOptions } = workspace
  const { plan: online } = await prepareChange(database.session, change, planOptions)
  const history = await orm.history(database)
  const id = online.online?.id
  const isWritten = id === undefined || history.some(({ text }) => text.includes(id))
  const plan = { ...online, ...online.online?.migration }
  if (!isWritten) assertNonePending(plan, catalog, history, orm.migrateCommand)
  return { plan, onlineSteps: online.steps, isInPlace: () => isWritten }
}

/** Whether migrations create Keywright's tables, close them and make the plan's grants. The first release's only create them. */
function hasSetUp(history: readonly PastMigration[], { steps }: Plan): boolean {
  const texts = history.filter(createsOwnTables).map(({ text }) => text)
  const closes = steps.some(({ sql }) => sql.some((statement) => statement.includes(CLOSES_TABLES)))
  const grants = steps.filter(({ stage }) => stage === 'grant').map(({ reason }) => reason)
  const wanted = [...(closes ? [CLOSES_TABLES] : []), ...grants]
  return texts.length > 0 && wanted.every((comment) => texts.some((text) => text.includes(comment)))
}

function nameOf({ title }: Plan): string {
  return `keywright ${title}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .slice(0, 60)
    .replace(/[_\d]*_$|_\d+$/, '')
}
