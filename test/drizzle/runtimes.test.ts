import { build } from 'esbuild'
import { expect, it } from 'vitest'
import { root } from '../harness/index.ts'

it('bundles a schema with no more of Node than Buffer', async () => {
  const { outputFiles } = await build({
    stdin: { contents: `export { key, keyRef, version } from 'keywright/drizzle/pg'`, resolveDir: root },
    bundle: true,
    format: 'esm',
    platform: 'browser',
    external: ['node:*'],
    write: false,
  })
  expect([...new Set(outputFiles[0]!.text.match(/(?<=from ")node:\w+/g))]).toEqual(['node:buffer'])
})
