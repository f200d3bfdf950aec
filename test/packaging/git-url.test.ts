import { cpSync, existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, it, onTestFinished } from 'vitest'
import { root } from '../harness/index.ts'
import { Project, run } from './project.ts'

/** A repository of the working tree's sources, committed or not, without anything installed or built. */
async function snapshot(repository: Project): Promise<string> {
  const listed = await run(root, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  for (const file of listed.split('\0')) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(repository.folder, file))
  }
  const git = [
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ]
  await repository.run([...git, 'init', '--quiet'])
  await repository.run([...git, 'add', '--all'])
  await repository.run([...git, 'commit', '--quiet', '--message', 'Snapshot'])
  return `git+${pathToFileURL(repository.folder)}`
}

it('installs from a git URL, and builds itself on the way', { timeout: 900_000 }, async () => {
  const [repository, project] = [new Project(), new Project()]
  onTestFinished(() => {
    repository.remove()
    project.remove()
  })
  await project.install(await snapshot(repository), {
    // npm installs the development dependencies for the build. These keep that short.
    CFLAGS: '-O0',
    CXXFLAGS: '-O0',
    JOBS: 'max',
    PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
    TURBO_TELEMETRY_DISABLED: '1',
  })

  expect(readdirSync(join(project.folder, 'node_modules/.bin'))).toEqual(['keywright', 'keywright-prisma'])
  const ulid = (await project.run(['node', '-p', `require('keywright').ulid().next()`])).trim()
  expect(ulid).toMatch(/^[0-9A-Z]{26}$/)
  const imported = `import { defineKeywright } from 'keywright/prisma'; console.log(typeof defineKeywright)`
  expect(await project.run(['node', '--input-type=module', '-e', imported])).toContain('function')
  expect(await project.run([project.bin('keywright'), 'inspect', ulid])).toMatch(/ulid/i)
})
