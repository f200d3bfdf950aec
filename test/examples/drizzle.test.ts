import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { root } from '../harness/index.ts'

it('runs the example, which keeps both edits', async () => {
  const command = ['--import', 'tsx', 'examples/drizzle/main.ts']
  const { stdout } = await promisify(execFile)(process.execPath, command, { cwd: root })
  expect(stdout.trim().split('\n')).toEqual([
    expect.stringMatching(/^Ada is author_[0-9a-z]{26}$/),
    'Refused: STALE_VERSION',
    'Version 3: First edit. Second edit.',
  ])
})
