import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'
import { COMPAT_TESTS } from './test/compat/test-files.ts'
import { NODE_FLAGS } from './test/harness/node-flags.ts'
import { isCompatPass } from './test/harness/selection.ts'
import { SkipReporter } from './test/harness/skip-reporter.ts'

export default defineConfig({
  test: {
    reporters: ['default', new SkipReporter()],
    // Tests also wait, for leases to end and for installs, so one more than the cores keeps those busy.
    maxWorkers: Math.min(availableParallelism() + 1, 4),
    execArgv: NODE_FLAGS,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // A filter such as KEYWRIGHT_TEST_ORM can leave a file without tests.
    passWithNoTests: !process.env.KEYWRIGHT_TEST_NO_SKIP,
    // Tests run the built packages as Node loads them for users, and Vite does not transform them again.
    server: {
      deps: { external: [/\/packages\/[^/]+\/dist\//, /\/entry\/[^/]+\.js$/, /\/\.cache\/.*\.m?js$/] },
    },
    projects: [
      { extends: true, test: { name: 'unit', include: ['packages/*/test/**/*.test.ts'] } },
      {
        extends: true,
        test: {
          name: 'integration',
          include: isCompatPass ? COMPAT_TESTS : ['test/**/*.test.ts'],
          globalSetup: 'test/harness/global-setup.ts',
        },
      },
    ],
  },
})
