import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { fileStore, offlineClient } from 'keywright/offline'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { bin, keywright, newProject, start } from '../cli/run.ts'
import { createTables, type Database, databaseKinds } from '../harness/index.ts'
import { keysOf, scratchFile } from './rig.ts'
import { entities, spec } from './spec.ts'

const TOKEN = 'a-token-for-these-tests'
const KEYS = ['pool.id=pooled({ size: 8 })', 'part.id = partitioned({ size: 8 })', 'pair.app=appId']
const project = newProject()
afterAll(() => rmSync(project, { recursive: true }))

async function serve({ url }: Database, ...more: string[]) {
  const keys = KEYS.flatMap((key) => ['--key', key])
  const command = [process.execPath, bin, 'serve', '--port', '0', '--url', url, ...keys, ...more]
  const { child, output, done } = start(project, command, { KEYWRIGHT_TOKEN: TOKEN })
  const stop = (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal)
    return done
  }
  onTestFinished(async () => void (await stop()))
  await Promise.race([new Promise((listening) => child.stdout.once('data', listening)), done])
  const origin = /^Listening on (http:\/\/127\.0\.0\.1:\d+)\nDatabase: .+\n$/.exec(output.stdout)?.[1]
  if (!origin) throw new Error(`serve did not start: ${output.stderr}`)
  const post = (route: string, body?: string, headers: Record<string, string> = {}) =>
    fetch(`${origin}/${route}`, {
      method: 'POST',
      body,
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    })
  return { origin, post, stop }
}

async function tables(kind: Database['kind'], setUp = true) {
  const database = await createTables(kind, spec, { setUp })
  onTestFinished(database.drop)
  return database
}

describe.each(databaseKinds.filter((kind) => kind !== 'pglite'))('keywright serve on %s', (kind) => {
  it('never issues anything twice from two instances, of which one is killed', {
    timeout: 300_000,
  }, async () => {
    const database = await tables(kind)
    await database.exec("insert into pair (app, id, name) values (500, 1, 'older than Keywright')")
    const launch = () => serve(database, '--burst', '1000')
    const instances = [launch(), launch()]
    await Promise.all(instances)
    const requests = Array.from({ length: 60 }, (_, at) => {
      const [route, entity] = [['apps'], ['partitions', 'part'], ['keys', 'pool']][at % 3] as string[]
      return { route: route!, body: entity && JSON.stringify({ entity }), key: randomUUID() }
    })
    let answered = 0
    const ask = async ({ route, body, key }: (typeof requests)[0], at: number): Promise<any> => {
      const instance = await instances[at % 2]!
      const response = await instance.post(route, body, { 'idempotency-key': key }).catch(() => undefined)
      const answer = await response?.json().catch(() => undefined)
      if (!answer) {
        return ask({ route, body, key }, at)
      }
      expect(response!.status, JSON.stringify(answer)).toBe(200)
      // Its other requests are under way, and each may or may not have committed.
      if (at % 2 === 0 && ++answered === 5) instances[0] = instance.stop().then(launch)
      return answer
    }
    const answers = await Promise.all(requests.map(ask))
    expect(await Promise.all(requests.map((request, at) => ask(request, at + 1)))).toEqual(answers)

    const appIds = answers.flatMap(({ appId }) => appId ?? [])
    expect(new Set(appIds).size).toBe(40)
    expect(Math.min(...answers.filter((_, at) => at % 3 === 0).map(({ appId }) => appId))).toBeGreaterThan(
      500,
    )
    expect(new Set(keysOf(answers.filter(({ start }) => start))).size).toBe(160)
    expect(new Set(keysOf(answers.flatMap(({ ranges }) => ranges ?? []))).size).toBe(160)
    expect(await database.query('select id from keywright_apps')).toHaveLength(40)
  })
})

describe('keywright serve', () => {
  it('guards its routes, serves a client, and stops on a signal', async () => {
    const { origin, post, stop } = await serve(await tables('sqlite'), '--per-minute', '1')
    expect((await fetch(`${origin}/health`)).status).toBe(200)
    expect((await fetch(`${origin}/apps`, { method: 'POST' })).status).toBe(401)
    expect((await post('apps', undefined, { authorization: `Bearer ${TOKEN}x` })).status).toBe(401)
    expect((await post('apps', '{')).status).toBe(400)
    expect((await post('apps', ' '.repeat(2_000_000))).status).toBe(413)
    expect(await (await post('apps', undefined, { authorization: `bearer ${TOKEN}` })).json()).toEqual({
      appId: 1,
    })

    const client = offlineClient({
      url: origin,
      headers: { Authorization: `Bearer ${TOKEN}` },
      store: fileStore(scratchFile()),
      entities: { pool: entities.Pool },
    })
    expect(await client.nextKey('pool')).toEqual({ id: 1n })
    await client.close()
    const statuses = (await Promise.all(Array.from({ length: 80 }, () => post('apps')))).map(
      ({ status }) => status,
    )
    expect(new Set(statuses)).toEqual(new Set([200, 429]))
    expect(await stop('SIGTERM')).toMatchObject({ status: 0, stderr: '' })
  })

  it.each([
    ['no token', '', [], true, 2, 'KEYWRIGHT_TOKEN'],
    [
      'a strategy that it cannot issue',
      TOKEN,
      ['--key', 'uuid.id=uuidv7'],
      true,
      2,
      'uuidv7() are not issued',
    ],
    ['a missing column', TOKEN, ['--key', 'pool.nothing=pooled'], true, 1, 'no such column'],
    ['missing tables', TOKEN, [], false, 1, 'generate setup'],
  ])('does not start with %s', async (_title, token, more, setUp, status, message) => {
    const { url } = await tables('sqlite', setUp)
    const result = await keywright(project, ['serve', '--port', '0', '--url', url, ...more], {
      KEYWRIGHT_TOKEN: token,
    })
    expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) })
  })
})
