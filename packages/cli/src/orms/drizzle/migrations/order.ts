// drizzle-kit names and dates a migration without looking at the others. Its migrator silently passes over one
// that is dated before the last that ran, and other tools run the folder by file name.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { nextInTextOrder } from '../../numbering.js'

/** drizzle-kit 1.0 keeps none. */
export interface KitJournal {
  readonly entries?: { tag: string; when: number }[]
}

export const JOURNAL = 'meta/_journal.json'

/** drizzle-kit 1.0 gives each migration a folder. */
const hasOwnFolder = (path: string): boolean => basename(path) === 'migration.sql'

export const migrationName = (path: string): string =>
  hasOwnFolder(path) ? basename(dirname(path)) : basename(path, '.sql')

/** Has the migration that drizzle-kit just wrote follow the `others`, by name and by date. Gives its path. */
export function putLast(folder: string, created: string, others: readonly string[]): string {
  const given = migrationName(created)
  // A file without a number, such as `seed.sql`, is no part of the series.
  const earlier = others.map(migrationName).filter((name) => /^\d/.test(name))
  const isLast = earlier.every((other) => other < given)
  const name = isLast ? given : nextInTextOrder(earlier, given.replace(/^\d*_/, ''))
  if (hasOwnFolder(created)) {
    renameSync(dirname(created), join(folder, name))
    return join(folder, name, basename(created))
  }
  const path = join(folder, `${name}.sql`)
  renameSync(created, path)
  recordLast(join(folder, JOURNAL), name)
  return path
}

function recordLast(path: string, tag: string): void {
  if (!existsSync(path)) return
  const journal: KitJournal = JSON.parse(readFileSync(path, 'utf8'))
  const entries = journal.entries ?? []
  const last = entries.at(-1)
  if (!last) return
  last.tag = tag
  last.when = Math.max(last.when, ...entries.slice(0, -1).map(({ when }) => when + 1))
  writeFileSync(path, JSON.stringify(journal, null, 2))
}
