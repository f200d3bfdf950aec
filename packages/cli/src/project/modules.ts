import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { foldersUp, type Project, readManifest } from './project.js'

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

/** Where Node finds a package from the project. Its `exports` may hide package.json from `require`. */
export function packageFolder({ root }: Project, name: string): string | undefined {
  return foldersUp(root)
    .map((folder) => join(folder, 'node_modules', name))
    .find((folder) => existsSync(join(folder, 'package.json')))
}

export function versionOf(project: Project, name: string): string | undefined {
  const folder = packageFolder(project, name)
  return folder && readManifest(join(folder, 'package.json')).version
}
