// Installs and builds whatever a fresh clone lacks. This is JavaScript because it runs before tsx is there.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))

/**
 * @param {string} command
 * @param {Record<string, string>} [defaults] Variables that the user's own override.
 * @returns {void}
 */
function run(command, defaults = {}) {
  const env = { ...defaults, ...process.env }
  const { status } = spawnSync(command, { cwd: root, env, shell: true, stdio: 'inherit' })
  if (status === 0) return
  console.error(`"${command}" failed. Fix what it reports above, and run this again.`)
  process.exit(status ?? 1)
}

/** @returns {boolean} */
function isInstalled() {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(`${root}package.json`, 'utf8'))
  // npm writes the first of these last, so an install that was cut short lacks it.
  const expected = ['.package-lock.json', ...Object.keys({ ...dependencies, ...devDependencies })]
  return expected.every((name) => existsSync(`${root}node_modules/${name}`))
}

/** @returns {boolean} */
function hasSqliteAddon() {
  return (
    spawnSync(process.execPath, ['-e', 'require("better-sqlite3")(":memory:")'], { cwd: root }).status === 0
  )
}

// Only better-sqlite3 needs its install script, and only the tests and benchmarks need better-sqlite3.
if (!isInstalled()) run('npm ci --include=dev --ignore-scripts --no-audit --no-fund')

if (process.argv.includes('--sqlite') && !hasSqliteAddon()) {
  console.log(
    'Installing the better-sqlite3 addon. Where no prebuilt one can be fetched, this needs a C++ compiler.',
  )
  // With optimisation, compiling SQLite takes minutes.
  run('npm rebuild better-sqlite3', { CFLAGS: '-O0', CXXFLAGS: '-O0', JOBS: 'max' })
}

run('npm run --silent build', { TURBO_TELEMETRY_DISABLED: '1' })
