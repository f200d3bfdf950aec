import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // A filter such as KEYWRIGHT_TEST_ORM can leave a file without tests.
    passWithNoTests: true,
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
          include: ['test/**/*.test.ts'],
          globalSetup: 'test/harness/global-setup.ts',
        },
      },
    ],
  },
})
