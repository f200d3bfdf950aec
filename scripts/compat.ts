// Runs the tests on Node 24, PostgreSQL 18 and the ORM versions in test/compat/versions. Arguments go to Vitest.
import { delimiter, join } from 'node:path'
import { installPrograms, runOrExit } from './compat/programs.ts'
import { prepareTree } from './compat/tree.ts'

const programs: string = installPrograms()
const env: NodeJS.ProcessEnv = {
  ...process.env,
  PATH: join(programs, 'bin') + delimiter + process.env.PATH,
  // The tests then start the PostgreSQL that is first on the PATH.
  KEYWRIGHT_TEST_POSTGRES_URL: undefined,
  KEYWRIGHT_TEST_COMPAT: '1',
}
const tree: string = prepareTree(programs, env)
runOrExit(tree, ['node', 'node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)], env)
