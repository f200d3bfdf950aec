import { draftMigration } from '../changes/draft-migration.js'
import { diffLines } from '../changes/report.js'
import { contextOf, diffsOf, workspaceOf } from '../changes/workspace.js'
import type { Run } from '../commands/command.js'
import { type Database, withDatabase } from '../databases/connect.js'
import { openOrm } from '../orms/detect.js'
import { wireDrizzle } from '../orms/drizzle/wire.js'
import { wirePrisma } from '../orms/prisma/wire.js'
import { wireTypeOrm } from '../orms/typeorm/wire.js'
import { allOrNothing } from '../project/all-or-nothing.js'
import { readSetting } from '../project/environment.js'
import { shown } from '../project/project.js'
import { canConfirm, confirm } from '../terminal/confirm.js'
import { usageError } from '../terminal/usage-error.js'
import { configuredUrl } from './database-url.js'
import { installedOrm } from './releases.js'
import { type Findings, findingLines, type Outcome, outcomeLines, withoutPasswords } from './report.js'
import { routeOf } from './route.js'
import { findTarget, type Target, type WiredOrm } from './target.js'
import { Wiring } from './wiring.js'

export interface InitOptions {
  readonly orm?: WiredOrm
  readonly yes?: boolean
  readonly dryRun?: boolean
}

const WIRE: Readonly<Record<WiredOrm, (wiring: Wiring) => void>> = {
  drizzle: wireDrizzle,
  prisma: wirePrisma,
  typeorm: wireTypeOrm,
}

/** Shows the edits, asks, and makes all of them or none. The database is only read. */
export async function init(folder: string | undefined, run: Run<InitOptions>): Promise<void> {
  const found = findTarget(run.project, folder, run.options.orm)
  const moved = found.project.root !== run.project.root
  const target = moved ? found : { ...found, project: run.project }
  const { project } = target
  const installed = installedOrm(target)
  const { url } = run.options
  const configured =
    url === undefined && !readSetting(project, 'DATABASE_URL') ? configuredUrl(target) : undefined
  const notes = [
    configured &&
      `The database was read from ${configured.source}. The other commands need DATABASE_URL or --url.`,
    !project.dependencies.has('keywright') && `Add keywright to the dependencies of this package.`,
  ].flatMap((note) => note || [])
  // A path in --url starts where the user typed it.
  const from = url === undefined ? project : { ...project, cwd: run.project.cwd }
  await withDatabase(from, { url, fallback: configured, missingFile: 'empty' }, (database) =>
    setUp(target, database, run, {
      ...installed,
      orm: target.orm,
      folder: moved ? shown(run.project, project.root) : '.',
      database: database.description,
      notes,
    }),
  )
}

async function setUp(
  { project, orm }: Target,
  database: Database,
  { options, terminal }: Run<InitOptions>,
  known: Omit<Findings, 'schemaFiles'> & { readonly notes: readonly string[] },
): Promise<void> {
  const request = { change: { kind: 'setup' }, target: undefined, orm } as const
  const context = await contextOf(project, database)
  const { draft, catalog } = context
  const workspace = workspaceOf(await openOrm(orm, context), context, request)
  const setup = await draftMigration(workspace, database, request)
  const wiring = new Wiring(context)
  WIRE[orm](wiring)
  const route = routeOf(orm, context, await workspace.orm.history(database), workspace.orm.migrateCommand)
  const migrates = !setup.needless && route.migrates
  const edits = diffsOf(project, draft).map(({ file, diff }) => ({ file, diff: withoutPasswords(diff) }))
  const findings = { ...known, schemaFiles: wiring.schemaFiles }
  const isNeeded = migrates || edits.length > 0 || wiring.afterSave !== undefined
  terminal.preface([
    ...findingLines(findings, terminal.colors),
    ...diffLines({ edits, manual: [] }, 'Edits', terminal.colors),
    ...(migrates ? ['', "A new migration creates Keywright's own tables."] : []),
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
      if (migrates) files.push(...(await route.begin()), ...(await setup.write()))
      else draft.save()
      await wiring.afterSave?.(files)
    })
  }
  const isSetUp = catalog.tables.some(({ name }) => name === 'keywright_format')
  const outcome: Outcome = {
    status: !isNeeded ? 'unchanged' : options.dryRun ? 'planned' : 'written',
    files: files.map((path) => shown(project, path)),
    edits,
    manual: wiring.manual,
    notes: [...known.notes, ...wiring.notes, ...(isSetUp ? [] : route.notes)],
    next: migrates || !isSetUp ? route.command : undefined,
  }
  terminal.result({ ...findings, ...outcome }, () => outcomeLines(findings, outcome, terminal.colors))
}
