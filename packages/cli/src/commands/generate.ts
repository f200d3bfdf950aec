import { type Plan, planChange, prepareChange } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { addChangeCommand, type ChangeRequest } from '../changes/change-command.js'
import { manualLines, remarkLines } from '../changes/report.js'
import { openWorkspace, type Workspace } from '../changes/workspace.js'
import { type Database, withDatabase } from '../database/connect.js'
import { requireOrm } from '../orms/detect.js'
import type { NewMigration } from '../orms/orm.js'
import { assertNonePending, createsOwnTables, markerOf } from '../orms/pending.js'
import { shown } from '../project/project.js'
import type { Run } from './command.js'

export function addGenerate(program: Command): void {
  addChangeCommand<{ out?: string }>(program, {
    name: 'generate',
    summary: "write a migration for the project's ORM, and edit its schema to match",
    options: (command) => command.option('--out <folder>', "the folder of migrations (default: the ORM's)"),
    action(request, run): Promise<void> {
      const chosen = { ...request, orm: request.orm ?? requireOrm(run.project) }
      const missingFile = request.change.kind === 'setup' ? 'empty' : undefined
      return withDatabase(run.project, { url: run.options.url, missingFile }, (database) =>
        generate(chosen, database, run),
      )
    },
  })
}

/** Writes the migration and the schema edits of one change, or leaves the project as it was. */
export async function generate(
  request: ChangeRequest,
  database: Database,
  { project, options, terminal }: Run<{ out?: string }>,
): Promise<void> {
  const workspace = await openWorkspace(project, database, request, options.out)
  const { orm, catalog, planOptions } = workspace
  const history = await orm.history(database)
  const isSetup = request.change.kind === 'setup'
  // Other databases need the tables even if this one has them.
  const bare = { ...catalog, tables: catalog.tables.filter(({ name }) => !name.startsWith('keywright_')) }
  const prepared = isSetup
    ? { plan: planChange(bare, request.change, planOptions) }
    : await prepareChange(database.session, request.change, planOptions)
  const { plan } = prepared
  assertNonePending(plan, history, orm.migrateCommand)
  const schema = workspace.edit(plan)
  const needless =
    plan.steps.length === 0 || (isSetup && schema.edits.length === 0 && history.some(createsOwnTables))
  const written = needless
    ? []
    : await write(workspace, { name: nameOf(plan), plan, marker: markerOf(plan), manual: schema.manual })
  const files = written.map((path) => shown(project, path))
  const edits = needless ? [] : schema.edits
  const { title, warnings, notes } = plan
  terminal.result(
    {
      title,
      orm: request.orm,
      files,
      edits,
      manual: schema.manual,
      warnings,
      notes,
      merged: prepared.merged,
    },
    () =>
      needless
        ? [`Nothing to generate: "${title}" is already in place.`]
        : [
            `${terminal.colors.bold(title)}, planned on ${database.description}`,
            ...files.map((file) => `  wrote  ${file}`),
            ...edits.map(({ file }) => `  edited ${file}`),
            ...remarkLines(prepared, terminal.colors),
            ...manualLines(schema, terminal.colors),
            '',
            `Next: ${orm.migrateCommand}`,
          ],
  )
}

async function write({ orm, draft }: Workspace, migration: NewMigration): Promise<string[]> {
  const interrupt = (): void => {
    draft.revert()
    process.exit(130)
  }
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt)
  try {
    return await orm.writeMigration(migration)
  } catch (error) {
    draft.revert()
    throw error
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt)
  }
}

function nameOf({ title }: Plan): string {
  return `keywright ${title}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .slice(0, 60)
    .replace(/[_\d]*_$|_\d+$/, '')
}
