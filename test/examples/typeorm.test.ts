import { type ChildProcess, spawn } from 'node:child_process'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { root } from '../harness/index.ts'
import { setups } from '../typeorm/library.ts'

describe.each(setups.filter(({ kind }) => kind === 'pglite'))('the TypeORM example on $kind', () => {
  let server: ChildProcess
  let origin: string

  beforeAll(async () => {
    server = spawn(process.execPath, ['--import', 'tsx', 'main.ts'], {
      cwd: join(root, 'examples/typeorm'),
      env: { ...process.env, PORT: '0' },
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    origin = await new Promise((resolve, reject) => {
      server.stdout!.on('data', (line) => resolve(/http:\S+/.exec(line)![0]))
      server.on('exit', (status) => reject(new Error(`The example exited with ${status}.`)))
    })
  })
  afterAll(() => void server.kill())

  const send = (method: string, path: string, text?: unknown, tag?: string) =>
    fetch(origin + path, {
      method,
      headers: tag ? { 'If-Match': tag } : {},
      body: text === undefined ? undefined : JSON.stringify({ text }),
    })
  const create = async () => (await send('POST', '/notes', 'first')).headers.get('Location')!

  it('lets one of 20 clients with the same ETag write', async () => {
    const path = await create()
    const tag = (await send('GET', path)).headers.get('ETag')!
    const answers = await Promise.all(Array.from({ length: 20 }, (_, n) => send('PUT', path, `${n}`, tag)))
    const statuses = answers.map(({ status }) => status)
    expect(statuses.toSorted()).toEqual([200, ...Array(19).fill(412)])
    const stored = await send('GET', path)
    expect(stored.headers.get('ETag')).toBe('"2"')
    expect(await stored.json()).toMatchObject({ text: `${statuses.indexOf(200)}` })
  })

  it('answers each mistake with its own status', async () => {
    const path = await create()
    expect((await send('PUT', path, 'no tag')).status).toBe(428)
    expect((await send('PUT', path, 7, '"1"')).status).toBe(400)
    expect((await send('GET', '/notes/not-a-key')).status).toBe(404)
    expect((await send('DELETE', path, undefined, '"2"')).status).toBe(412)
    expect((await send('DELETE', path, undefined, '"1"')).status).toBe(204)
    expect((await send('PUT', path, 'gone', '"1"')).status).toBe(404)
  })
})
