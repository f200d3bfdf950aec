import { type Dirent, existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'

const NOT_SOURCE = /^(\..*|node_modules|dist|build|coverage)$/

/** The files under a folder whose names match, without dependencies, build output or nested packages. */
export function filesUnder(folder: string, pattern: RegExp): string[] {
  const walk = (parent: string, entries: readonly Dirent[]): string[] =>
    entries.flatMap((entry) => {
      const path = join(parent, entry.name)
      if (!entry.isDirectory()) return pattern.test(entry.name) ? [path] : []
      return NOT_SOURCE.test(entry.name) || isPackage(path) ? [] : walk(path, readableEntries(path))
    })
  return existsSync(folder) ? walk(folder, entriesOf(folder)) : []
}

/** The folders of the packages below this one, down to `depth` levels. */
export function packagesUnder(folder: string, depth: number): string[] {
  if (depth === 0) return []
  return readableEntries(folder)
    .filter((entry) => entry.isDirectory() && !NOT_SOURCE.test(entry.name) && entry.name !== 'generated')
    .map((entry) => join(folder, entry.name))
    .flatMap((path) => (isPackage(path) ? path : packagesUnder(path, depth - 1)))
}

const isPackage = (folder: string): boolean => existsSync(join(folder, 'package.json'))

function entriesOf(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))
}

/** A folder of another user, such as a container's volume, holds nothing that the project could load. */
function readableEntries(folder: string): Dirent[] {
  try {
    return entriesOf(folder)
  } catch (error) {
    if (/^(EACCES|EPERM)$/.test((error as NodeJS.ErrnoException).code ?? '')) return []
    throw error
  }
}
