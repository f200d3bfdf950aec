import { draftMigration } from '../changes/draft-migration.js'
import { diffLines } from '../changes/report.js'
import { contextOf, diffsOf, workspaceOf } from '../changes/workspace.js'
import type { Run } from '../commands/command.js'
import { type OpenDatabase, withDatabase } from '../databases/connect.js'
import type { ListedOrm } from '../orms/index.js'
import { configOfOrm } from '../orms/loading/project-config.js'
import { allOrNothing } from '../project/all-or-nothing.js'
import { environmentsOf } from '../project/environment.js'
import { shown } from '../project/project.js'
import { SECRET_URL, SECRET_URL_NOTE } from '../terminal/command-line.js'
import { canConfirm, confirm } from '../terminal/confirm.js'
import { usageError } from '../terminal/usage-error.js'
import { install } from './packages.js'
import { type Findings, findingLines, type InitOutcome, outcomeLines, ownTableLines } from './report.js'
import { ownCommand, routeOf } from './route.js'
import { withoutPasswords } from './secrets.js'
import { findTarget, type InitTarget, installedVersion } from './target.js'
import { AppWiring } from './wiring.js'

export interface InitOptions {
  readonly orm?: ListedOrm
  readonly yes?: boolean
  readonly dryRun?: boolean
}

/** Shows the edits, asks, and makes all of them or none. The database is only read. Work left by hand exits with 1. */
export async function init(folder: string | undefined, run: Run<InitOptions>): Promise<void> {
  const found = await findTarget(run.project, folder, run.options.orm)
  const moved = found.project.root !== run.project.root
  const target = moved ? found : { ...found, project: run.project }
  const { project, orm } = target
  const version = installedVersion(target)
  const { url } = run.options
  const missing = await orm.missingPackages?.(project, () =>
    configOfOrm(project, orm.name, environmentsOf(project)[0], url),
  )
  await install(project, missing ?? [], run.options)
  const notes = project.dependencies.has('keywright')
    ? []
    : ['Add keywright to the dependencies of this package.']
  // A path in --url starts where the user typed it.
  const from = url === undefined ? project : { ...project, cwd: run.project.cwd }
  const options = { url, orm: orm.name, missingFile: 'empty', terminal: run.terminal } as const
  await withDatabase(from, options, (database) =>
    setUp(target, database, run, {
      title: orm.release.title,
      version,
      orm: orm.name,
      folder: moved ? shown(run.project, project.root) : '.',
      database: database.description,
      notes,
    }),
  )
}

async function setUp(
  { project, orm }: InitTarget,
  database: OpenDatabase,
  { options, terminal }: Run<InitOptions>,
  known: Omit<Findings, 'schemaFiles'> & { readonly notes: readonly string[] },
): Promise<void> {
  const request = { change: { kind: 'setup' }, target: undefined, orm: orm.name } as const
  const context = await contextOf(project, database, await database.configOf(orm.name))
  const { draft, catalog } = context
  const workspace = workspaceOf(orm.open(context), context, database, request)
  const setup = await draftMigration(workspace)
  // So far the draft only declares Keywright's tables, in so many lines that they would bury the other edits.
  const declarations = draft.changes()
  const wiring = new AppWiring(context)
  orm.wire(wiring)
  const route = await routeOf(orm, workspace.orm, context, database)
  const migrates = !setup.needless && !route.skipsMigration
  const editsAfter = (earlier: typeof declarations): InitOutcome['edits'] =>
    diffsOf(project, draft, earlier).map(({ file, diff }) => ({ file, diff: withoutPasswords(diff) }))
  const edits = editsAfter([])
  const declaringFiles = declarations.map(({ path }) => shown(project, path))
  const findings = { ...known, schemaFiles: wiring.schemaFiles }
  const isNeeded = migrates || edits.length > 0 || wiring.afterSave !== undefined
  terminal.preface([
    ...findingLines(findings, terminal.colors),
    ...diffLines({ edits: editsAfter(declarations), manual: [] }, 'Edits', terminal.colors),
    ...ownTableLines(declaringFiles, migrates, terminal.colors),
    '',
  ])
  const files: string[] = []
  if (isNeeded && !options.dryRun) {
    if (!canConfirm(options))
      throw usageError(
        '"init" asks before it edits files, and there is no terminal. Add --yes, or --dry-run.',
      )
    await confirm('Make these changes?', options)
    await allOrNothing(draft, async () => {
      if (migrates) files.push(...((await route.begin?.()) ?? []), ...(await setup.write()))
      else draft.save()
      await wiring.afterSave?.(files)
    })
  }
  const isSetUp = catalog.tables.some(({ name }) => name === 'keywright_format')
  const command = route.whyApply
    ? ownCommand(context, ['apply', request.change.kind], options)
    : route.command
  const doctor = ownCommand(context, ['doctor'], options)
  const notes = new Set([...known.notes, ...wiring.notes])
  if (route.whyApply && !isSetUp) notes.add(route.whyApply)
  if (doctor.includes(SECRET_URL)) notes.add(SECRET_URL_NOTE)
  const outcome: InitOutcome = {
    status: !isNeeded ? 'unchanged' : options.dryRun ? 'planned' : 'written',
    files: files.map((path) => shown(project, path)),
    edits,
    manual: wiring.manual,
    notes: [...notes],
    next: isSetUp && !migrates ? undefined : command,
  }
  terminal.result({ ...findings, ...outcome }, () => outcomeLines(findings, outcome, doctor, terminal.colors))
  if (wiring.manual.length > 0 && !options.dryRun) process.exitCode = 1
}
