import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import { filesUnder } from '../../../project/files.js'
import { resolveModule } from '../../../project/modules.js'
import { refusal } from '../../../terminal/refusal.js'
import type { OrmContext } from '../../orm.js'
import { binOf, runTool } from '../../run-tool.js'
import type { DrizzleConfig } from '../config.js'
import { putLast } from './order.js'

export const migrationsIn = (folder: string): string[] => filesUnder(folder, /(?<!\bdown)\.sql$/)
export const latestSnapshot = (folder: string): string | undefined =>
  filesUnder(folder, /snapshot\.json$/).at(-1)

/** drizzle-kit, at work on a copy of the migrations, so that a kill never leaves its own SQL among them. */
interface Kit {
  readonly folder: string
  /** Runs `generate`, and gives the new SQL file, or nothing if the schema has no change. */
  generate(...options: string[]): Promise<string | undefined>
  /** Puts what has changed in the copy into the draft. */
  collect(): void
  /** Where a file of the copy belongs. */
  placeOf(path: string): string
  close(): void
}

export function openKit(context: OrmContext, config: DrizzleConfig): Kit {
  const { project, draft } = context
  if (config.path === undefined) {
    throw refusal(`There is no drizzle.config.ts in ${project.root}. Add one, or pass --orm sql.`)
  }
  const stage = mkdtempSync(join(project.root, '.keywright-'))
  const stop = new AbortController()
  const close = (): void => {
    stop.abort()
    rmSync(stage, { recursive: true, force: true, maxRetries: 3 })
  }
  draft.onRevert(close)
  const folder = join(stage, 'out')
  const fromRoot = (path: string): string => relative(project.root, path).replaceAll(sep, '/')
  const placeOf = (path: string): string => join(config.folder, relative(folder, path))
  const files = (): string[] => filesUnder(folder, /\.(sql|json|js)$/)
  if (existsSync(config.folder)) cpSync(config.folder, folder, { recursive: true, dereference: true })
  // Reading them now lets the draft notice a migration that someone else adds meanwhile.
  for (const path of files()) draft.read(placeOf(path))
  const settings = join(stage, 'drizzle.config.ts')
  writeFileSync(
    settings,
    `import config from ${JSON.stringify(`../${fromRoot(config.path)}`)}\nexport default { ...(config.default ?? config), out: '${fromRoot(folder)}' }\n`,
  )
  return {
    ...{ folder, placeOf, close },
    generate: (...options) =>
      kitGenerate(context, folder, ['--config', fromRoot(settings), ...options], stop.signal),
    collect(): void {
      // The journal comes last: until it is written, the migrator sees none of the new files.
      const isJournal = (path: string): number => Number(path.endsWith('_journal.json'))
      for (const path of files().sort((a, b) => isJournal(a) - isJournal(b))) {
        const text = readFileSync(path, 'utf8')
        if (text !== draft.read(placeOf(path))) draft.write(placeOf(path), text)
      }
    },
  }
}

/**
 * drizzle-kit 1.0 asks whether a constraint that replaces another is a rename, and prints both answers. Either gives
 * the same schema in the snapshot, and its SQL is not used.
 */
const NEW_CONSTRAINT: RegExp =
  /\{ "type": "create", "kind": "(?:foreign.key|primary.key|unique|index)", "entity": \[.*\] \}/g

async function kitGenerate(
  context: OrmContext,
  folder: string,
  options: readonly string[],
  signal: AbortSignal,
  hints: readonly string[] = [],
): Promise<string | undefined> {
  const { project, environment } = context
  const main = resolveModule(project, 'drizzle-kit')
  if (main === undefined) throw refusal('drizzle-kit is not installed. Install it first.')
  const bin = binOf(dirname(main), 'drizzle-kit', 'bin.cjs')
  const before = new Set(migrationsIn(folder))
  const answers = hints.length > 0 ? ['--hints', `[${hints.join(',')}]`] : []
  const command = [bin, 'generate', ...options, ...answers]
  // drizzle-kit exits with 0 after most errors, so only its files and words tell.
  const { stdout, stderr } = await runTool(command, { cwd: project.root, env: environment(), signal })
  const created = migrationsIn(folder).find((path) => !before.has(path))
  if (created !== undefined) return putLast(folder, created, [...before])
  if (/No schema changes/i.test(stdout)) return undefined
  const asked = (stdout + stderr).match(NEW_CONSTRAINT) ?? []
  const more = asked.filter((hint) => !hints.includes(hint))
  if (more.length > 0) return kitGenerate(context, folder, options, signal, [...hints, ...more])
  const said = (stderr.trim() || stdout).split('\n').filter((line) => !/^\s*(at |$)/.test(line))
  const hint = /Interactive prompts|missing_hints/.test(stdout + stderr)
    ? 'The schema has other changes: run "drizzle-kit generate" and migrate first.'
    : 'Check that "drizzle-kit generate" runs.'
  throw refusal(`drizzle-kit wrote no migration. ${hint} It said:\n  ${said.slice(0, 8).join('\n  ')}`)
}
