import { defineConfig } from 'vitest/config'
import { root } from '../harness/folders.ts'
import { SkipReporter } from '../harness/skip-reporter.ts'

/** `--mode short` runs every scenario, with less work in each. */
export default defineConfig(({ mode }) => ({
  root,
  test: {
    include: ['test/faults/scenarios/*.ts'],
    env: { KEYWRIGHT_TEST_FAULTS: mode === 'short' ? 'short' : 'full' },
    reporters: ['verbose', new SkipReporter()],
    maxWorkers: 1,
    testTimeout: mode === 'short' ? 400_000 : 3_600_000,
    hookTimeout: 120_000,
    server: { deps: { external: [/\/packages\/[^/]+\/dist\//, /\/entry\/[^/]+\.js$/] } },
  },
}))
