import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { tsid } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, databaseKinds, type OrmName, orms, root, versionOf } from '../harness/index.ts'
import { needs } from '../harness/needs.ts'
import type { ProgramName } from '../harness/programs.ts'
import { isSample } from '../harness/selection.ts'
import { apps, mainOf, type Names } from './apps.ts'
import { gitUrlOf, withoutDownloads } from './git-url.ts'
import { packed } from './packed.ts'
import { Project, tool } from './project.ts'

interface Setup {
  readonly orm: OrmName
  readonly source: 'the tarball' | 'the separate packages' | 'a git URL'
  readonly manager: 'npm' | 'pnpm'
  readonly type: 'module' | 'commonjs'
  /** Whether CI runs it. */
  readonly isSampled?: boolean
}

/** Each ORM meets both managers and both module systems, and so do the tarball and the separate packages. */
const SETUPS: readonly Setup[] = [
  { orm: 'drizzle', source: 'the tarball', manager: 'pnpm', type: 'commonjs' },
  { orm: 'drizzle', source: 'a git URL', manager: 'npm', type: 'module', isSampled: true },
  { orm: 'typeorm', source: 'the separate packages', manager: 'pnpm', type: 'module', isSampled: true },
  { orm: 'typeorm', source: 'the tarball', manager: 'npm', type: 'commonjs', isSampled: true },
  { orm: 'prisma', source: 'the separate packages', manager: 'npm', type: 'commonjs' },
  { orm: 'prisma', source: 'the tarball', manager: 'pnpm', type: 'module', isSampled: true },
]

const ORM_PACKAGES = { drizzle: 'drizzle-orm', typeorm: 'typeorm', prisma: '@prisma/client' }

function newProject(): Project {
  const project = new Project()
  onTestFinished(() => project.remove())
  return project
}

async function tarballsOf(names: readonly string[]): Promise<Record<string, string>> {
  const sources: Record<string, string> = {}
  for (const name of names)
    sources[`@keywright/${name}`] = `file:${await packed(join(root, 'packages', name))}`
  return sources
}

async function install(project: Project, { orm, source, manager, type }: Setup): Promise<void> {
  const own = source === 'the separate packages'
  const url = source === 'a git URL' ? await gitUrlOf(newProject()) : undefined
  // No registry has the packages that these depend on, so the project says where they are.
  const overrides = own ? await tarballsOf(['core', 'sql', 'migrate', 'offline', 'cli', orm]) : {}
  const dependencies = {
    ...Object.fromEntries([...apps[orm].dependencies, '@types/node'].map((name) => [name, versionOf(name)])),
    ...(own ? await tarballsOf(['core', 'cli', orm]) : { keywright: url ?? `file:${await packed()}` }),
  }
  const settings = manager === 'npm' ? { overrides } : { pnpm: { overrides } }
  project.write(
    'package.json',
    JSON.stringify({ name: 'user', private: true, type, dependencies, ...settings }),
  )
  const command =
    manager === 'npm'
      ? ['npm', 'install', '--no-audit', '--no-fund']
      : [tool('pnpm'), 'install', '--no-frozen-lockfile', '--strict-peer-dependencies']
  await project.run([...command, '--prefer-offline'], url ? await withoutDownloads(newProject().folder) : {})
}

/** Whether the package is anywhere in the project, pnpm's hidden folder included. */
function has({ folder }: Project, name: string): boolean {
  const hidden = join(folder, 'node_modules/.pnpm')
  const stored = existsSync(hidden) ? readdirSync(hidden) : []
  return (
    existsSync(join(folder, 'node_modules', name)) ||
    stored.some((entry) => entry.startsWith(`${name.replace('/', '+')}@`))
  )
}

async function build(project: Project, { orm, source, type }: Setup, url: string): Promise<void> {
  const name: Names = (entry) =>
    source === 'the separate packages'
      ? `@keywright/${entry ?? 'core'}`
      : ['keywright', entry ?? []].flat().join('/')
  for (const [file, text] of Object.entries({ ...apps[orm].files(url, name), 'src/main.ts': mainOf(name) })) {
    project.write(file, text.replace('MODULE_FORMAT', type === 'module' ? 'esm' : 'cjs'))
  }
  if (orm === 'prisma') await project.generatePrisma()
  const decorators = { experimentalDecorators: true, emitDecoratorMetadata: true }
  const checks = { strict: true, skipLibCheck: true, types: ['node'] }
  const compilerOptions = {
    module: 'nodenext',
    target: 'es2022',
    rootDir: 'src',
    outDir: 'dist',
    ...checks,
    ...decorators,
  }
  project.write('tsconfig.json', JSON.stringify({ compilerOptions, include: ['src'] }))
  await project.run([tool('tsc')])
}

function programsOf({ source, manager }: Setup): ProgramName[] {
  const names: ProgramName[] = ['registry']
  if (manager === 'pnpm') names.push('pnpm')
  if (source === 'a git URL') names.push('git', 'tar')
  return names
}

const chosen = SETUPS.filter(({ orm, isSampled }) => orms.includes(orm) && (isSampled || !isSample))
const setups = databaseKinds.includes('postgres') ? chosen : []

describe.each(setups)('a fresh $type project on $orm that installs $source with $manager', (setup) => {
  const options = { timeout: 1_200_000, ...needs(...programsOf(setup)) }

  it('re-keys its table, and then inserts and refuses a stale write', options, async () => {
    const project = newProject()
    await install(project, setup)
    const present = Object.values(ORM_PACKAGES).filter((name) => has(project, name))
    expect(present).toEqual([ORM_PACKAGES[setup.orm]])

    const database = await createDatabase('postgres')
    onTestFinished(database.drop)
    await database.exec(
      `create table users (id serial primary key, name text); insert into users (name) values ('Ada')`,
    )
    for (const change of [
      ['rekey', 'users', '--to', 'tsid'],
      ['add-version', 'users'],
    ]) {
      await project.run([
        project.bin('keywright'),
        'apply',
        ...change,
        '--url',
        database.url,
        '--orm',
        'sql',
        '--yes',
      ])
    }

    await build(project, setup, database.url)
    const { stale, created, rows } = JSON.parse(await project.run(['node', 'dist/main.js']))
    expect(stale).toBe('STALE_VERSION')
    expect(rows).toEqual(await database.query('select id::text, name, version from users order by users.id'))
    expect(rows).toHaveLength(2)
    expect(rows).toContainEqual({ id: created, name: 'Grace H.', version: 2 })
    for (const { id } of rows) expect(tsid().inspect(BigInt(id)).time.getUTCFullYear()).toBeGreaterThan(2020)
  })
})
