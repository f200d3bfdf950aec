import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { KeywrightError } from '@keywright/core'
import { detectOrms, type OrmName } from '../orms/detect.js'
import { Draft } from '../project/draft.js'
import { findProject, foldersUp, type Project, shown } from '../project/project.js'
import { sourcesMatching } from '../source/sources.js'
import { usageError } from '../terminal/usage-error.js'

export type Wired = Exclude<OrmName, 'sql'>

/** A package that uses an ORM. */
export interface Target {
  readonly project: Project
  readonly orm: Wired
}

/** The package that holds the schema: this one, or in a monorepo the only one below it. */
export function findTarget(start: Project, folder: string | undefined, orm: Wired | undefined): Target {
  const named = folder === undefined ? undefined : resolve(start.cwd, folder)
  if (named !== undefined && !statSync(named, { throwIfNoEntry: false })?.isDirectory())
    throw usageError(`There is no folder ${named}. Name the package that holds the schema.`)
  const home = named === undefined ? start : findProject(named)
  const targetsIn = (project: Project): Target[] =>
    (orm ? [orm] : (detectOrms(project) as Wired[])).map((name) => ({ project, orm: name }))
  const own = targetsIn(home)
  const below = (): Target[] => packagesUnder(home.root, 4).map(findProject).flatMap(targetsIn)
  const holders = own.some(holdsSchema) ? own.filter(holdsSchema) : below().filter(holdsSchema)
  const found = holders.length > 0 ? holders : own
  const [first, ...others] = found
  if (first && others.length === 0) return first
  if (!first)
    throw usageError(
      `Neither Prisma, TypeORM nor Drizzle is found in ${home.root} or its packages. Run "keywright init" in the package that holds the schema.`,
    )
  const choices = found.map(
    (each) => `\n  keywright init ${shown(start, each.project.root)} --orm ${each.orm}`,
  )
  throw usageError(`There are several schemas. Choose one:${choices.join('')}`)
}

function packagesUnder(folder: string, depth: number): string[] {
  if (depth === 0) return []
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !/^(\..*|node_modules|dist|build|generated)$/.test(entry.name))
    .map((entry) => join(folder, entry.name))
    .sort()
    .flatMap((path) => (existsSync(join(path, 'package.json')) ? path : packagesUnder(path, depth - 1)))
}

const SCHEMA_SIGNS: Readonly<Record<'prisma' | 'drizzle', RegExp>> = {
  prisma: /^(prisma|schema\.prisma|prisma\.config\.\w+)$/,
  drizzle: /^drizzle\.config\.\w+$/,
}

/** A package that only runs queries depends on the ORM too. */
function holdsSchema({ project, orm }: Target): boolean {
  return orm === 'typeorm'
    ? sourcesMatching(project, new Draft(), /@Entity\(|new (\w+\.)?EntitySchema\b/).length > 0
    : readdirSync(project.root).some((name) => SCHEMA_SIGNS[orm].test(name))
}

interface Release {
  readonly title: string
  readonly name: string
  /** The oldest supported release, and the first major that is too new. */
  readonly from: string
  readonly belowMajor: number
}

const RELEASES: Readonly<Record<Wired, Release>> = {
  drizzle: { title: 'Drizzle', name: 'drizzle-orm', from: '0.45.0', belowMajor: 2 },
  prisma: { title: 'Prisma', name: '@prisma/client', from: '6.19.0', belowMajor: 8 },
  typeorm: { title: 'TypeORM', name: 'typeorm', from: '0.3.31', belowMajor: 2 },
}

/** The ORM's name and installed version. Throws unless it and Keywright can be imported from the package. */
export function installedOrm({ project, orm }: Target): { title: string; version: string } {
  const { title, name, from, belowMajor } = RELEASES[orm]
  const version = versionOf(project, name)
  if (version === undefined)
    throw refusal(`${name} is not installed in ${project.root}. Install the project's dependencies first.`)
  if (Number.parseInt(version, 10) >= belowMajor || version.localeCompare(from, 'en', { numeric: true }) < 0)
    throw refusal(
      `The project has ${title} ${version}. Keywright needs ${from} or later, and before ${belowMajor}.`,
    )
  if (versionOf(project, 'keywright') === undefined)
    throw refusal(
      `The code that init writes imports keywright. Run "npm install keywright" in ${project.root}.`,
    )
  return { title, version }
}

/** Where Node finds a package from the project. Its `exports` may hide package.json from `require`. */
export function packageFolder({ root }: Project, name: string): string | undefined {
  return foldersUp(root)
    .map((folder) => join(folder, 'node_modules', name))
    .find((folder) => existsSync(join(folder, 'package.json')))
}

export function versionOf(project: Project, name: string): string | undefined {
  const folder = packageFolder(project, name)
  return (
    folder && (JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { version: string }).version
  )
}

const refusal = (message: string): KeywrightError => new KeywrightError('MIGRATION_REFUSED', message)
