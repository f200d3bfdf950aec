import { statSync } from 'node:fs'
import type { Plan } from '@keywright/migrate/internal'
import { type Command, InvalidArgumentError } from 'commander'
import { addChangeCommand } from '../changes/change-command.js'
import { draftMigration } from '../changes/draft-migration.js'
import { filesWithOldNames, oldNameLines } from '../changes/old-names.js'
import { lockFlag, type PaceFlags, whenToMigrate } from '../changes/online.js'
import { manualLines, section } from '../changes/report.js'
import { planLines } from '../changes/summary/plan-lines.js'
import { type DetailFlags, detailOf } from '../changes/summary/step-lines.js'
import { summaryJson, summaryOf } from '../changes/summary/summary.js'
import type { Workspace } from '../changes/workspace.js'
import { declaredAnew } from '../orms/edit-schema.js'
import { type Project, shown } from '../project/project.js'
import { sourcesMatching } from '../source/sources.js'
import type { Run } from './command.js'

const EDITS_FIRST =
  'Make those edits before you migrate: without them the schema does not fit the new tables.'

const INIT_FIRST = 'First: npx keywright init, as the application does not start Keywright yet.'

export function addGenerate(program: Command): void {
  addChangeCommand<PaceFlags & DetailFlags>(program, {
    name: 'generate',
    summary: "write a migration for the project's ORM, and edit its schema to match",
    needsOrm: true,
    options: (command) =>
      lockFlag(command).option('--out <folder>', "the folder of migrations (default: the ORM's)", readFolder),
    action: generate,
  })
}

function readFolder(path: string): string {
  if (path.trim() === '' || statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new InvalidArgumentError('Name a folder.')
  return path
}

/** Writes the migration and the schema edits of one change, or leaves the project as it was. */
async function generate(
  workspace: Workspace,
  { project, options, terminal }: Run<PaceFlags & DetailFlags>,
): Promise<void> {
  const { request } = workspace
  const { prepared, schema, needless, onlyEdits, write } = await draftMigration(
    workspace,
    options.lockTimeout,
  )
  const { plan } = prepared
  const { colors, page } = terminal
  const summary = await summaryOf(workspace, prepared)
  const oldNames = await filesWithOldNames(project, workspace, plan)
  const written = needless ? [] : await write()
  const files = written.map((path) => shown(project, path))
  const edits = needless ? [] : schema.edits
  const document = {
    ...summaryJson(needless ? { ...summary, typeChanges: [] } : summary),
    orm: request.orm,
    files,
    edits,
    manual: schema.manual,
    oldNames: plan.online && oldNames,
  }
  terminal.result(document, () => {
    if (needless) return [inPlaceLine(workspace, plan)]
    const attention = oldNameLines(oldNames, colors)
    const saved = [...files.map((file) => `  wrote  ${file}`), ...edits.map(({ file }) => `  edited ${file}`)]
    return [
      ...planLines(summary, { ...page, command: 'generate', detail: detailOf(options), attention }),
      ...section('Files', saved, colors),
      ...manualLines(schema, colors),
      '',
      ...(schema.manual.length > 0 ? [EDITS_FIRST] : []),
      ...(lacksWiring(project, workspace, plan) ? [INIT_FIRST] : []),
      nextLine(workspace, plan, onlyEdits && files.length === 0),
    ]
  })
}

/** Without an ORM only the database was seen, and nothing tells who makes the keys. */
function inPlaceLine({ orm }: Workspace, { title, redeclared = [] }: Plan): string {
  return orm.schema || redeclared.length === 0
    ? `Nothing to generate: "${title}" is already in place.`
    : `Nothing to generate: "${title}" needs no change to the database. No ORM's schema was read, so make the change in your application.`
}

function nextLine({ orm }: Workspace, plan: Plan, onlyEdits: boolean): string {
  const command = orm.schema?.afterEdit
  if (onlyEdits)
    return `The database needs no change, so there is no migration.${command ? ` Next: ${command}` : ''}`
  return plan.online ? `Next: ${whenToMigrate(plan, orm.migrateCommand)}` : `Next: ${orm.migrateCommand}`
}

/** Whether the edited schema needs Keywright at run time, and no source file starts it. */
function lacksWiring(project: Project, { orm, draft }: Workspace, plan: Plan): boolean {
  const needed =
    orm.schema !== undefined && declaredAnew(plan).some(({ roles }) => Object.keys(roles).length > 0)
  return needed && sourcesMatching(project, draft, /\b(keywright|withKeywright)[(<]/).length === 0
}
