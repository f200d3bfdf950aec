import { delimiter, join } from 'node:path'
import { root } from '../../test/harness/folders.ts'
import { cacheRoot, installPrograms } from './programs.ts'

/** A run of the tests on other versions than the repository's own. */
export interface Pass {
  readonly name: string
  /** The folder whose package.json and lock file pin the versions. */
  readonly versions: string
  /** Where the addons are kept that were compiled for the pass's Node. */
  readonly addons: string
  readonly env: NodeJS.ProcessEnv
}

/** The ORMs' other majors, on Node 24 and PostgreSQL 18. */
export function compatPass(): Pass {
  const programs = installPrograms()
  const env = {
    ...process.env,
    PATH: join(programs, 'bin') + delimiter + process.env.PATH,
    npm_config_nodedir: programs,
    // conda-forge keeps libuv's headers beside Node's, not among them.
    CXXFLAGS: `-idirafter ${join(programs, 'include')}`,
    // The tests then start the PostgreSQL that is first on the PATH.
    KEYWRIGHT_TEST_POSTGRES_URL: undefined,
    KEYWRIGHT_TEST_COMPAT: '1',
  }
  return {
    name: 'compat',
    versions: join(root, 'test/compat/versions'),
    addons: join(programs, 'addons'),
    env,
  }
}

/** The oldest supported ORMs, drivers and TypeScript, on the machine's own Node and servers. */
export function floorPass(): Pass {
  return {
    name: 'floors',
    versions: join(root, 'test/compat/floors'),
    addons: join(cacheRoot(), `addons-of-node-abi-${process.versions.modules}`),
    env: { ...process.env, KEYWRIGHT_TEST_FLOORS: '1' },
  }
}
