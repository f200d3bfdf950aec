import { spawnSync } from 'node:child_process'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

const PROGRAMS: readonly string[] = ['nodejs=24.16.0', 'postgresql=18.6']

/** Runs a program on this terminal, and ends the process if it fails. */
export function runOrExit(cwd: string, [program, ...args]: readonly string[], env: NodeJS.ProcessEnv): void {
  const { status, error } = spawnSync(program as string, args, { cwd, env, stdio: 'inherit' })
  if (status === 0) return
  console.error(error ? `Cannot run ${program}: ${error.message}. Install it first.` : `${program} failed.`)
  process.exit(status ?? 1)
}

/** Where programs and compiled addons are kept between runs. */
export function cacheRoot(): string {
  const { KEYWRIGHT_CI_CACHE, XDG_CACHE_HOME } = process.env
  // Under root, PostgreSQL runs as another user, who cannot read root's home.
  const caches = process.getuid?.() === 0 ? '/var/cache' : (XDG_CACHE_HOME ?? join(homedir(), '.cache'))
  return KEYWRIGHT_CI_CACHE ?? join(caches, 'keywright-ci')
}

/** Installs Node and PostgreSQL from conda-forge, unless they are in the cache, and returns their folder. */
export function installPrograms(): string {
  const cache = cacheRoot()
  const prefix = join(cache, PROGRAMS.join('-').replaceAll('=', '-'))
  const complete = join(prefix, '.complete')
  if (existsSync(complete)) return prefix
  rmSync(prefix, { recursive: true, force: true })
  const place = ['--root-prefix', join(cache, 'micromamba'), '--prefix', prefix]
  const channel = ['--override-channels', '--channel', 'conda-forge']
  runOrExit('.', ['micromamba', 'create', '--yes', '--quiet', ...place, ...channel, ...PROGRAMS], process.env)
  writeFileSync(complete, '')
  return prefix
}
