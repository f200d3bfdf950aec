import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify, stripVTControlCharacters } from 'node:util'
import { KeywrightError } from '@keywright/core'
import { type Draft, replaceFile } from '../../project/draft.js'
import { environmentOf } from '../../project/environment.js'
import { filesUnder, type Project, readManifest, resolveModule } from '../../project/project.js'

export const migrationsIn = (folder: string): string[] => filesUnder(folder, /(?<!\bdown)\.sql$/)
export const latestSnapshot = (folder: string): string | undefined =>
  filesUnder(folder, /snapshot\.json$/).at(-1)

/** Lets `draft.revert` put back whatever drizzle-kit does to the folder. */
export function guardFolder(draft: Draft, folder: string): void {
  const list = (): string[] =>
    existsSync(folder)
      ? [
          folder,
          ...readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
        ]
      : []
  const before = new Set(list())
  const indexes = ['meta/_journal.json', 'migrations.js']
    .map((name) => join(folder, name))
    .filter((path) => before.has(path))
  const saved = indexes.map((path) => ({ path, bytes: readFileSync(path) }))
  draft.onRevert(() => {
    for (const path of list()) if (!before.has(path)) rmSync(path, { recursive: true, force: true })
    for (const { path, bytes } of saved) replaceFile(path, bytes)
  })
}

/** Runs the project's `drizzle-kit generate`, and gives the new SQL file, or nothing if the schema has no change. */
export async function kitGenerate(
  project: Project,
  folder: string,
  options: readonly string[],
): Promise<string | undefined> {
  const main = resolveModule(project, 'drizzle-kit')
  if (main === undefined)
    throw new KeywrightError(
      'MIGRATION_REFUSED',
      'drizzle-kit is not installed. Install it, or pass --orm sql.',
    )
  const bin = join(
    dirname(main),
    readManifest(join(dirname(main), 'package.json')).bin?.['drizzle-kit'] ?? 'bin.cjs',
  )
  const before = new Set(migrationsIn(folder))
  const running = promisify(execFile)(process.execPath, [bin, 'generate', ...options], {
    cwd: project.root,
    env: environmentOf(project),
    maxBuffer: 2 ** 26,
  })
  running.child.stdin?.end()
  // drizzle-kit exits with 0 after most errors, so only its files and words tell.
  const { stdout = '', stderr = '' } = await running.catch(
    (error: { stdout?: string; stderr?: string }) => error,
  )
  const created = migrationsIn(folder).find((path) => !before.has(path))
  if (created !== undefined || /No schema changes/i.test(stdout)) return created
  const said = stripVTControlCharacters(stderr.trim() || stdout)
    .split('\n')
    .filter((line) => !/^\s*(at |$)/.test(line))
  const hint = /Interactive prompts/.test(stderr)
    ? 'The schema has other changes: run "drizzle-kit generate" and migrate first.'
    : 'Check that "drizzle-kit generate" runs.'
  throw new KeywrightError(
    'MIGRATION_REFUSED',
    `drizzle-kit wrote no migration. ${hint} It said:\n  ${said.slice(0, 8).join('\n  ')}`,
  )
}
