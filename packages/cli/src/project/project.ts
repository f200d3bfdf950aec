import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, relative, sep } from 'node:path'
import { KeywrightError } from '@keywright/core'

/** The package that the command was started in. */
export interface Project {
  readonly cwd: string
  /** The nearest folder with a package.json, else `cwd`. */
  readonly root: string
  readonly dependencies: ReadonlySet<string>
  readonly isModule: boolean
}

export function findProject(cwd: string): Project {
  const root = foldersUp(cwd).find((folder) => existsSync(join(folder, 'package.json')))
  if (root === undefined) return { cwd, root: cwd, dependencies: new Set(), isModule: false }
  const manifest = readManifest(join(root, 'package.json'))
  const dependencies = new Set(Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }))
  return { cwd, root, dependencies, isModule: manifest.type === 'module' }
}

export interface Manifest {
  readonly type?: string
  readonly dependencies?: object
  readonly devDependencies?: object
  readonly bin?: Readonly<Record<string, string>>
  readonly prisma?: { readonly schema?: string }
}

export function readManifest(path: string): Manifest {
  try {
    return JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, '')) as Manifest
  } catch (cause) {
    throw new KeywrightError('MIGRATION_REFUSED', `Cannot read ${path}: ${(cause as Error).message}`, {
      cause,
    })
  }
}

/** A folder and all those above it, nearest first. */
export function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))]
}

/** A path as messages show it. */
export function shown(project: Project, path: string): string {
  return relative(project.cwd, path).replaceAll(sep, '/') || '.'
}

/** Where the project's copy of a module is. `through` names packages that may hold it as their own dependency. */
export function resolveModule(
  project: Project,
  name: string,
  through: readonly string[] = [],
): string | undefined {
  const from = (file: string | undefined, id: string): string | undefined => {
    try {
      return file === undefined ? undefined : createRequire(file).resolve(id)
    } catch {
      return undefined
    }
  }
  const home = join(project.root, 'package.json')
  const starts = [home, ...through.map((owner) => from(home, owner)), import.meta.url]
  return starts.map((start) => from(start, name)).find((path) => path !== undefined)
}

export function loadModule<Module>(path: string): Module {
  return createRequire(import.meta.url)(path) as Module
}

const NOT_SOURCE = /^(\..*|node_modules|dist|build|coverage)$/

/** The files under a folder whose names match, without dependencies, build output or nested packages. */
export function filesUnder(folder: string, pattern: RegExp): string[] {
  if (!existsSync(folder)) return []
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name)
    if (!entry.isDirectory()) return pattern.test(entry.name) ? [path] : []
    return NOT_SOURCE.test(entry.name) || existsSync(join(path, 'package.json'))
      ? []
      : filesUnder(path, pattern)
  })
}
