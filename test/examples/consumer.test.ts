import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { root } from '../harness/index.ts'

it('stores both records of LGCY-A under one key in the consumer example', async () => {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--import=tsx', 'examples/consumer/main.ts'],
    {
      cwd: root,
    },
  )
  const stored = [...stdout.matchAll(/^ {2}(LGCY-\w) {2}(\S+) {2}v(\d)/gm)]
  expect(stored.map(([, id, , version]) => `${id} ${version}`)).toEqual([
    'LGCY-A 1',
    'LGCY-A 2',
    'LGCY-B 1',
    'LGCY-C 1',
  ])
  expect(new Set(stored.map(([, , key]) => key)).size).toBe(3)
  expect(stdout.match(/\(new\)/g)).toHaveLength(3)
})
