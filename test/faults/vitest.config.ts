import { defineConfig } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'
import { root } from '../harness/folders.ts'
import { SkipReporter } from '../harness/skip-reporter.ts'

const isSteadyLoad = ({ moduleId }: TestSpecification) => moduleId.endsWith('steady-load.ts')

/** The steady load mostly waits, so in the full form it starts first and the others run beside it. */
class SteadyLoadFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return [...files.filter(isSteadyLoad), ...(await super.sort(files.filter((file) => !isSteadyLoad(file))))]
  }
}

/** `--mode short` runs every scenario, with less work in each. */
export default defineConfig(({ mode }) => ({
  root,
  test: {
    include: ['test/faults/scenarios/*.ts'],
    env: { KEYWRIGHT_TEST_FAULTS: mode === 'short' ? 'short' : 'full' },
    reporters: ['verbose', new SkipReporter()],
    maxWorkers: mode === 'short' ? 1 : 2,
    sequence: { sequencer: SteadyLoadFirst },
    testTimeout: mode === 'short' ? 400_000 : 3_600_000,
    hookTimeout: 120_000,
    server: { deps: { external: [/\/packages\/[^/]+\/dist\//, /\/entry\/[^/]+\.js$/] } },
  },
}))
