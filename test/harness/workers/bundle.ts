import { createHash } from 'node:crypto'
import { existsSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { cacheFolder, root } from '../folders.ts'

const bundles = new Map<string, Promise<string>>()

/** One JavaScript file for a fixture and a module of jobs, so that no worker has to compile TypeScript. */
export function workerBundle(fixtureFile: string, jobsFile: string): Promise<string> {
  const contents = `
    import { work } from './test/harness/workers/child.ts'
    import { fixture } from ${JSON.stringify(fixtureFile)}
    import * as jobs from ${JSON.stringify(jobsFile)}
    work(fixture, jobs)`
  if (!bundles.has(contents)) bundles.set(contents, bundle(contents))
  return bundles.get(contents)!
}

async function bundle(contents: string): Promise<string> {
  const { build } = await import('esbuild')
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    write: false,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
  })
  const { text } = outputFiles[0]!
  const file = join(
    cacheFolder('workers'),
    `${createHash('sha256').update(text).digest('hex').slice(0, 16)}.mjs`,
  )
  if (!existsSync(file)) {
    writeFileSync(`${file}.${process.pid}`, text)
    renameSync(`${file}.${process.pid}`, file)
  }
  return file
}
