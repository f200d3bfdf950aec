import { cpSync, existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { runOrExit } from './programs.ts'

/** Builds a package's addon for the Node in `programs`, and keeps a copy there: each takes a minute to compile. */
export function installAddon(tree: string, name: string, programs: string, env: NodeJS.ProcessEnv): void {
  const folder = join(tree, 'node_modules', name)
  const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const kept = join(programs, 'addons', `${name}-${version}`)
  const release = join(folder, 'build/Release')
  if (existsSync(kept)) {
    cpSync(kept, release, { recursive: true })
    return
  }
  runOrExit(tree, ['npm', 'rebuild', '--prefix', tree, name], {
    ...env,
    CFLAGS: '-O0 -w',
    // conda-forge keeps libuv's headers beside Node's, not among them.
    CXXFLAGS: `-O0 -w -idirafter ${join(programs, 'include')}`,
    JOBS: 'max',
    npm_config_nodedir: programs,
  })
  const draft = `${kept}.${process.pid}`
  cpSync(release, draft, { recursive: true, filter: (path) => path === release || path.endsWith('.node') })
  if (!existsSync(kept)) renameSync(draft, kept)
}
