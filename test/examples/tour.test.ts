import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { root } from '../harness/index.ts'

it('re-keys a shop, inserts, refuses a stale write and resolves one id twice in the tour', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['--import=tsx', 'examples/tour/main.ts'], {
    cwd: root,
  })
  const rows = [...stdout.matchAll(/customer (\S+) {2}(.*)/g)]
  const [keys, orders] = [1, 2].map((group) => rows.map((row) => row[group]))
  const uuid = expect.stringMatching(/^[\da-f]{8}-[\da-f]{4}-7/)
  expect(keys).toEqual(['1', '2', '1', uuid, uuid, keys![3], uuid])
  expect(new Set(keys).size).toBe(5)
  expect(orders!.slice(3, 6)).toEqual(orders!.slice(0, 3))
  expect(stdout).toContain(`customer 1 is ${keys![3]}`)
  expect(stdout).toMatch(/Verified rekey/)
  expect(stdout).toMatch(/saves version 2\.\s+The second is refused: STALE_VERSION/)
  expect(stdout).toMatch(/LGCY-A -> (\S+) \(created\)\s+LGCY-A -> \1 \(found\)/)
})
