import { availableParallelism } from 'node:os'
import { defineConfig, type TestUserConfig } from 'vitest/config'
import { FLOOR_TESTS } from './test/compat/floor-files.ts'
import { COMPAT_ONLY_TESTS, COMPAT_TESTS } from './test/compat/test-files.ts'
import { NODE_FLAGS } from './test/harness/node-flags.ts'
import { isCompatPass, isFloorPass } from './test/harness/selection.ts'
import { SkipReporter } from './test/harness/skip-reporter.ts'

/** A pass on other versions runs only the files that it lists. */
const LISTED_TESTS = isFloorPass ? FLOOR_TESTS : isCompatPass ? COMPAT_TESTS : undefined

/** The patterns of this run's test files in these folders. */
function testsIn(...folders: string[]): string[] {
  if (!LISTED_TESTS) return folders.map((folder) => `${folder}/**/*.test.ts`)
  return LISTED_TESTS.filter((pattern) => folders.some((folder) => pattern.startsWith(`${folder}/`)))
}

const UNIT_TESTS = LISTED_TESTS ? testsIn('packages') : ['packages/*/test/**/*.test.ts']

/** These alter an ORM's classes or the timers, and need a process in which no other file has run. */
const ISOLATED_TESTS = testsIn('test/drizzle', 'test/typeorm', 'test/sql/simulation')

// A filter such as KEYWRIGHT_TEST_ORM can leave a file without tests.
const passWithNoTests = !process.env.KEYWRIGHT_TEST_NO_SKIP

/** Projects do not extend the root, as they would then keep its `maxWorkers` whatever the command line says. */
const everyProject = {
  execArgv: NODE_FLAGS,
  passWithNoTests,
  // A test may start a dozen processes in turn, which takes minutes on a busy machine.
  testTimeout: 300_000,
  hookTimeout: 300_000,
  // Tests run the built packages as Node loads them for users, and Vite does not transform them again.
  server: {
    deps: { external: [/\/packages\/[^/]+\/dist\//, /\/entry\/[^/]+\.js$/, /\/\.cache\/.*\.m?js$/] },
  },
} satisfies TestUserConfig

/** `--mode quick` is `npm test`, and `--mode rest` runs what that leaves out. */
function partSettings(mode: string): TestUserConfig {
  if (mode !== 'quick' && mode !== 'rest') return {}
  return { runner: 'test/harness/part-runner.ts', env: { KEYWRIGHT_TEST_PART: mode } }
}

export default defineConfig(({ mode }) => {
  const common = { ...everyProject, ...partSettings(mode) }
  const withServers = { ...common, globalSetup: 'test/harness/global-setup.ts' }
  return {
    test: {
      reporters: ['default', new SkipReporter({ isQuickRun: mode === 'quick' })],
      // Tests also wait, for servers and for installs, so one more than the cores keeps those busy.
      maxWorkers: Math.min(availableParallelism() + 1, 4),
      passWithNoTests,
      projects: [
        { test: { ...common, name: 'unit', include: UNIT_TESTS } },
        {
          test: {
            ...withServers,
            name: 'integration',
            include: testsIn('test'),
            exclude: [...ISOLATED_TESTS, ...(isCompatPass ? [] : COMPAT_ONLY_TESTS)],
            // A worker runs many files, and so loads the ORMs and starts PGlite once.
            isolate: false,
          },
        },
        { test: { ...withServers, name: 'isolated', include: ISOLATED_TESTS } },
      ],
    },
  }
})
