import { existsSync } from 'node:fs'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { refusal } from '../terminal/refusal.js'
import { readText } from './read-text.js'

/** The package that the command was started in. */
export interface Project {
  readonly cwd: string
  /** The nearest folder with a package.json, else `cwd`. */
  readonly root: string
  readonly dependencies: ReadonlySet<string>
  readonly isModule: boolean
  /** The path of the ORM's configuration, where `--config` names it. */
  readonly config?: string | undefined
}

export function findProject(cwd: string): Project {
  const root = foldersUp(cwd).find((folder) => existsSync(join(folder, 'package.json')))
  if (root === undefined) return { cwd, root: cwd, dependencies: new Set(), isModule: false }
  const manifest = readManifest(join(root, 'package.json'))
  const dependencies = new Set(Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }))
  return { cwd, root, dependencies, isModule: manifest.type === 'module' }
}

interface Manifest {
  readonly version?: string
  readonly type?: string
  readonly dependencies?: object
  readonly devDependencies?: object
  readonly scripts?: Readonly<Record<string, string>>
  readonly bin?: Readonly<Record<string, string>>
}

export function readManifest(path: string): Manifest {
  try {
    return JSON.parse(readText(path)) as Manifest
  } catch (cause) {
    throw refusal(`Cannot read ${path}: ${(cause as Error).message}`, cause)
  }
}

export function scriptsOf({ root }: Project): Readonly<Record<string, string>> {
  const manifest = join(root, 'package.json')
  return (existsSync(manifest) && readManifest(manifest).scripts) || {}
}

/** The files that the package's scripts name, as the first group of a global `pattern`. */
export function pathsInScripts(project: Project, pattern: RegExp): string[] {
  const named = Object.values(scriptsOf(project)).flatMap((script) => [...script.matchAll(pattern)])
  return [...new Set(named.map(([, path = '']) => resolve(project.root, path)))].filter(existsSync)
}

/** The root of the monorepo, or of the package if it is in none. */
export function workspaceRootOf({ root }: Project): string {
  return foldersUp(root).find(isWorkspaceRoot) ?? root
}

function isWorkspaceRoot(folder: string): boolean {
  const manifest = join(folder, 'package.json')
  return (
    existsSync(join(folder, 'pnpm-workspace.yaml')) ||
    (existsSync(manifest) && /"workspaces"\s*:/.test(readText(manifest)))
  )
}

/** A folder and all those above it, nearest first. */
export function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))]
}

/** A path as messages show it. */
export function shown(project: Project, path: string): string {
  return relative(project.cwd, path).replaceAll(sep, '/') || '.'
}
