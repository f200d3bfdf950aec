import { describe, expect, it, vi } from 'vitest'
import { databaseKinds } from '../harness/index.ts'
import { bin, inProcess, json, node, start, testProject } from './run.ts'
import { openShop, PURCHASES, purchases, UUID, userKeys } from './shop.ts'

/** Loaded into the command, which it kills as that announces a step. */
const KILLER = `const write = process.stderr.write
process.stderr.write = function (text, ...rest) {
  if (String(text).startsWith('[' + process.env.KILL_AT + '/')) process.kill(process.pid, 'SIGKILL')
  return write.call(this, text, ...rest)
}`

describe.each(databaseKinds.filter((kind) => kind !== 'pglite'))('apply on %s', (kind) => {
  it('ends in the verified state after SIGKILL in the middle and at the last step', async () => {
    const database = await openShop(kind)
    const folder = testProject({ '.env': `DATABASE_URL=${database.url}`, 'killer.cjs': KILLER })
    const change = 'rekey --all --to uuidv7'
    const apply = `apply ${change} --yes`
    const { steps, rows } = await json(folder, `plan ${change}`)
    expect(rows).toBe(5)
    // The server needs a moment to notice that the holder of its lock is gone.
    const patiently = <T>(work: () => Promise<T>) => vi.waitFor(work, { timeout: 90_000, interval: 200 })
    for (const step of [steps.findLastIndex(({ rewrites }: any) => rewrites) + 1, steps.length]) {
      await patiently(async () => {
        const command = [process.execPath, '--require=./killer.cjs', bin, ...apply.split(' ')]
        const { child, done } = start(folder, command, { KILL_AT: String(step) })
        const { stderr } = await done
        expect(child.signalCode, stderr).toBe('SIGKILL')
      })
    }

    expect(await patiently(() => json(folder, apply))).toMatchObject({
      outcome: database.dialect.name === 'mysql' ? 'resumed' : 'applied',
      verification: { ok: true },
    })
    const keys = await userKeys(database)
    expect(keys).toEqual(Array(2).fill(expect.stringMatching(UUID)))
    expect(await purchases(database)).toEqual(PURCHASES)
    expect((await json(folder, apply)).outcome).toBe('unchanged')
    expect(await userKeys(database)).toEqual(keys)
    expect((await json(folder, 'verify')).ok).toBe(true)

    await database.exec("delete from orders where item = 'tape'")
    expect(await inProcess(folder, 'verify')).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^Not verified.*\n {2}orders:/),
    })
  })

  it('shows counters in status, and moves them on with advance', async () => {
    const database = await openShop(kind)
    const folder = testProject({ '.env': `DATABASE_URL=${database.url}` })
    await json(folder, 'apply adopt users --to hilo --yes')
    const until = Date.now() + 3_600_000
    const nodes = [600, 602, 603, 604].map((node) => `('tsid', ${node}, ${until}, 1)`)
    await database.exec(
      `insert into keywright_nodes (layout, node, reserved_until_ms, fence) values ${nodes}`,
    )
    const { stdout } = await inProcess(folder, 'status')
    expect(stdout).toMatch(/adopt users to hilo/)
    expect(stdout).toMatch(/Counters\n.*\n {2}users\.id +\S+ +3 /)
    expect(stdout).toMatch(/Leased nodes\n.*\n {2}tsid +600 .*\n {2}tsid +602 to 604 /)
    const { counters } = await json(folder, 'advance --keys 5,000')
    expect(counters).toContainEqual(expect.objectContaining({ name: 'users.id', next: '5003' }))
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'sqlite'))('an untouched database on %s', (kind) => {
  it('is changed by no plan, no refusal and no apply without --yes', async () => {
    const database = await openShop(kind)
    const folder = testProject({ '.env': `DATABASE_URL=${database.url}` })
    const schema = () => database.query('select sql from sqlite_master')
    const before = await schema()
    const { stdout } = await inProcess(folder, 'plan rekey users --to tsid')
    expect(stdout).toMatch(
      /users \(id\) .* 2 rows\n {2}└─ orders \(user_id\) .* 3 rows\n\nRows +5 to rewrite/,
    )
    const outcomes = {
      'apply rekey users --to tsid': [2, /no terminal. Add --yes/],
      'apply rekey nobody --to tsid --yes': [1, /no table "nobody". Choose from/],
      verify: [1, /nothing to verify/],
      advance: [1, /keywright generate setup/],
    } as const
    for (const [command, [status, message]] of Object.entries(outcomes)) {
      expect(await inProcess(folder, command)).toEqual({
        status,
        stdout: '',
        stderr: expect.stringMatching(message),
      })
    }
    expect(await json(folder, 'status')).toMatchObject({ setUp: false, changes: [] })
    expect(await schema()).toEqual(before)
  })
})

/** Loaded into the command. The tests may run as root, whom no folder's mode keeps out. */
const FORBIDDER = `const fs = require('node:fs')
const { readdirSync } = fs
fs.readdirSync = (path, options) => {
  if (String(path).endsWith('pgdata')) throw Object.assign(new Error('permission denied'), { code: 'EACCES' })
  return readdirSync(path, options)
}
require('node:module').syncBuiltinESMExports()`

describe.each(databaseKinds.filter((kind) => kind === 'sqlite'))('a project around %s', (kind) => {
  it('may list Prisma and hold no schema, which only generate needs', async () => {
    const folder = testProject({ '.env': `DATABASE_URL=${(await openShop(kind)).url}` }, ['@prisma/client'])
    expect(await inProcess(folder, 'apply rekey users --to tsid --yes')).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^warning: .* no Prisma schema/),
    })
    expect(await inProcess(folder, 'plan add-version users')).toMatchObject({ status: 0, stderr: '' })
    expect(await inProcess(folder, 'generate add-version users')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/no Prisma schema.*--orm sql/),
    })
  })

  it("may hold a folder that only another user reads, such as a container's volume", async () => {
    const folder = testProject({ 'pgdata/PG_VERSION': '', 'forbid.cjs': FORBIDDER }, ['drizzle-orm'])
    const command = ['--require=./forbid.cjs', bin, 'plan', 'setup', '--url', 'file:new.db']
    expect(await node(folder, command)).toMatchObject({ status: 0, stderr: '' })
  })
})
