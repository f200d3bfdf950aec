import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { root, versionOf } from '../harness/index.ts'
import { type Project, run } from './project.ts'

/** Makes `repository` hold the working tree's sources, committed or not, without anything installed or built. */
export async function gitUrlOf(repository: Project): Promise<string> {
  const listed = await run(root, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  for (const file of listed.split('\0')) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(repository.folder, file))
  }
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false']
  const git = ['git', ...settings.flatMap((setting) => ['-c', setting])]
  await repository.run([...git, 'init', '--quiet'])
  await repository.run([...git, 'add', '--all'])
  await repository.run([...git, 'commit', '--quiet', '--message', 'Snapshot'])
  return `git+${pathToFileURL(repository.folder)}`
}

/**
 * npm installs the development dependencies to build a package from git. These settings stand in for the two
 * binaries that it would download: better-sqlite3's, which is put in `folder`, and Prisma's schema engine.
 */
export async function withoutDownloads(folder: string): Promise<NodeJS.ProcessEnv> {
  const { platform, arch, versions } = process
  const name = `better-sqlite3-v${versionOf('better-sqlite3')}-node-v${versions.modules}-${platform}-${arch}`
  const addon = 'build/Release/better_sqlite3.node'
  await run(join(root, 'node_modules/better-sqlite3'), ['tar', '-czf', join(folder, `${name}.tar.gz`), addon])
  return {
    npm_config_better_sqlite3_local_prebuilds: folder,
    // Without Node's headers, the optional addons that testcontainers brings are not compiled.
    npm_config_nodedir: folder,
    PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
    TURBO_TELEMETRY_DISABLED: '1',
    // The build must really run.
    TURBO_CACHE_DIR: undefined,
  }
}
