import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { foldersUp, type Project } from './project.js'

const BY_LOCK_FILE: Readonly<Record<string, string>> = {
  'package-lock.json': 'npm',
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
}

/** The program that installs the project's packages and runs its scripts, by the nearest lock file. */
export function packageManager({ root }: Project): string {
  const found = foldersUp(root).flatMap((folder) =>
    Object.entries(BY_LOCK_FILE).filter(([name]) => existsSync(join(folder, name))),
  )
  return found[0]?.[1] ?? 'npm'
}
