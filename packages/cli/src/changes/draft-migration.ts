import { type Plan, type PreparedChange, planChange, prepareChange } from '@keywright/migrate/internal'
import type { Database } from '../database/connect.js'
import { markerOf } from '../orms/marker.js'
import { assertNonePending, createsOwnTables, replayPending } from '../orms/pending.js'
import type { ChangeRequest } from './change-command.js'
import { prepare } from './online.js'
import type { SchemaEdits, Workspace } from './workspace.js'

export interface DraftMigration {
  readonly prepared: PreparedChange
  readonly schema: SchemaEdits
  /** Whether the project has this change already, so that `write` must not be called. */
  readonly needless: boolean
  /** Saves the migration with the workspace's draft, or leaves the project as it was. Gives the migration's files. */
  write(): Promise<string[]>
}

/** Plans a migration and makes its schema edits in the draft. Nothing is saved yet. */
export async function draftMigration(
  workspace: Workspace,
  database: Database,
  request: ChangeRequest,
): Promise<DraftMigration> {
  const { orm, change, planOptions } = workspace
  if (request.online) return draftOnline(workspace, database, request)
  const isSetup = change.kind === 'setup'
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
  const { plan: planned, merged }: PreparedChange =
    ahead && (isSetup || builtOn.length > 0)
      ? { plan: ahead }
      : await prepareChange(database.session, change, planOptions)
  assertNonePending(planned, catalog, history, orm.migrateCommand)
  const plan: Plan = {
    ...planned,
    warnings: [...planned.warnings, ...(orm.review?.(planned) ?? [])],
    notes: [
      ...planned.notes,
      ...builtOn.map(
        (name) => `This builds on ${name}, which has not run here. Rows are checked when the migrations run.`,
      ),
    ],
  }
  const schema = workspace.edit(plan)
  const marker = markerOf(plan, change, request.target)
  return {
    prepared: { plan, merged },
    schema,
    needless: isSetup ? schema.edits.length === 0 && history.some(createsOwnTables) : plan.steps.length === 0,
    write: () =>
      allOrNothing(workspace, () =>
        orm.writeMigration({ name: nameOf(plan), plan, marker, manual: schema.manual }),
      ),
  }
}

/** It may be written before, while or after the change runs online, and holds the same SQL each time. */
async function draftOnline(
  workspace: Workspace,
  database: Database,
  request: ChangeRequest,
): Promise<DraftMigration> {
  const { orm, catalog } = workspace
  const { plan: online } = await prepare(workspace, database, request)
  const history = await orm.history(database)
  const id = online.online?.id
  const needless = id === undefined || history.some(({ text }) => text.includes(id))
  const planned = { ...online, ...online.online?.migration }
  if (!needless) assertNonePending(planned, catalog, history, orm.migrateCommand)
  const plan = { ...planned, warnings: [...planned.warnings, ...(orm.review?.(planned) ?? [])] }
  const schema = workspace.edit(plan)
  const marker = markerOf(plan, workspace.change, request.target)
  const migration = { name: nameOf(plan), plan, marker, manual: schema.manual }
  return {
    prepared: { plan },
    schema,
    needless,
    write: () => allOrNothing(workspace, () => orm.writeMigration(migration)),
  }
}

const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const

/** Takes back whatever the draft has saved, if `work` fails or is interrupted. */
export async function allOrNothing<T>({ draft }: Workspace, work: () => Promise<T>): Promise<T> {
  const interrupt = (signal: keyof typeof SIGNALS): void => {
    draft.revert()
    process.exit(SIGNALS[signal])
  }
  for (const signal of Object.keys(SIGNALS)) process.once(signal, interrupt)
  try {
    return await work()
  } catch (error) {
    draft.revert()
    throw error
  } finally {
    for (const signal of Object.keys(SIGNALS)) process.off(signal, interrupt)
  }
}

function nameOf({ title }: Plan): string {
  return `keywright ${title}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .slice(0, 60)
    .replace(/[_\d]*_$|_\d+$/, '')
}
