import { mkdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

/** The repository. Worker bundles lie two folders deep too, so this holds inside them. */
export const root = resolve(fileURLToPath(new URL('../..', import.meta.url)))

/** Reference data that lies beside the repository. A user's clone has none. */
export const sharedFolder = resolve(root, '../shared')

/** An ignored folder that outlives a test run, from which the repository's packages resolve. */
export function cacheFolder(name: string): string {
  const folder = join(root, '.cache', name)
  mkdirSync(folder, { recursive: true })
  return folder
}

/** A folder that the test files of one run share. Global setup names it, and removes it afterwards. */
export function runFolder(): string {
  const folder = process.env.KEYWRIGHT_TEST_RUN_FOLDER
  if (!folder) throw new Error('Only the tests under test/ have a run folder.')
  return folder
}
