import { cpSync, existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import type { Pass } from './passes.ts'
import { runOrExit } from './programs.ts'

/** Builds a package's addon for the Node of a pass, and keeps a copy: each takes a minute to compile. */
export function installAddon(tree: string, name: string, { addons, env }: Pass): void {
  const folder = join(tree, 'node_modules', name)
  const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const kept = join(addons, `${name}-${version}`)
  const release = join(folder, 'build/Release')
  if (existsSync(kept)) {
    cpSync(kept, release, { recursive: true })
    return
  }
  const flags = { CFLAGS: '-O0 -w', CXXFLAGS: `-O0 -w ${env.CXXFLAGS ?? ''}`, JOBS: 'max' }
  runOrExit(tree, ['npm', 'rebuild', '--prefix', tree, name], { ...env, ...flags })
  const draft = `${kept}.${process.pid}`
  cpSync(release, draft, { recursive: true, filter: (path) => path === release || path.endsWith('.node') })
  if (!existsSync(kept)) renameSync(draft, kept)
}
