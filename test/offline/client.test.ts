import { randomUUID } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { fileStore, type IdFactory, offlineClient } from 'keywright/offline'
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { barrier, deviceOf, oneApp, scratchFile } from './rig.ts'
import { entities, factoryOf } from './spec.ts'

const rig = oneApp()
let factory: IdFactory
beforeAll(() => {
  factory = factoryOf(rig.app)
})
const onServer = (id: unknown) => rig.app.find('Uuid', { id })

describe('the stock', () => {
  it.each(['Part', 'Pool'] as const)('of %s counts down offline, runs out, and comes back', async (name) => {
    const { client, network } = deviceOf(factory)
    await client.topUp()
    network.up = false
    for (let left = 8; left > 0; left--) {
      expect(await client.keysLeft(name)).toBe(left)
      await client.put(name, { name: 'Ada' })
    }
    const exhausted = { code: 'KEYS_EXHAUSTED', cause: { code: 'NOT_CONNECTED' } }
    await expect(client.put(name, { name: 'Ada' })).rejects.toMatchObject(exhausted)
    expect(await client.pending()).toHaveLength(8)
    network.up = true
    await Promise.all(Array.from({ length: 30 }, () => client.put(name, { name: 'Ada' })))
    expect([await client.sync(), (await client.list(name)).length]).toEqual([[], 38])
  })

  it('is topped up unasked, at the start and at the low-water mark', async () => {
    const { client } = deviceOf(factory)
    const fills = () => expect.poll(() => client.keysLeft('Pool'), { timeout: 100_000 }).toBe(8)
    await fills()
    for (let at = 0; at < 6; at++) await client.nextKey('Pool')
    await fills()
  })

  it('takes a lease once when its answer is lost, or two tabs ask at once', async () => {
    const answers = new Set<string>()
    let meet = barrier(2)
    let losesAnswers = true
    const watched: IdFactory = async (request) => {
      const response = await factory(request)
      if (!request.url.endsWith('/keys')) return response
      answers.add(await response.clone().text())
      await meet()
      if (losesAnswers) throw new TypeError('fetch failed')
      return response
    }
    const file = scratchFile()
    const tabs = [1, 2].map(() => deviceOf(watched, 'ada', file))
    await Promise.allSettled(tabs.map(({ client }) => client.nextKey('Pool')))
    // Both tabs get the answer before either can store it.
    meet = barrier(2)
    losesAnswers = false
    await Promise.all(tabs.map(({ client }) => client.topUp()))
    expect([answers.size, await tabs[0]!.client.keysLeft('Pool')]).toEqual([1, 8])
  })

  it('passes over a key that a row has already', async () => {
    const { client } = deviceOf(factory)
    const { id } = await client.nextKey('Pool')
    await client.put('Pool', { id: id + 1n, name: 'Given' })
    expect(await client.nextKey('Pool')).toEqual({ id: id + 2n })
  })

  it('is endless for UUIDs, and empty for keys that only the server makes', async () => {
    const { client } = deviceOf(factory)
    expect([await client.keysLeft('Uuid'), await client.keysLeft('Tsid')]).toEqual([Infinity, 0])
    await expect(client.put('Tsid', {})).rejects.toMatchObject({ code: 'UNSUPPORTED' })
    const { id } = await rig.app.kw.put(rig.app.entity('Tsid'), { name: 'Made there', owner: 'ada' })
    await client.receive('Tsid', await rig.app.find('Tsid', { id }))
    await client.modify('Tsid', { id }, () => ({ age: 1 }))
    expect([await client.sync(), await rig.app.find('Tsid', { id })]).toMatchObject([[], [{ age: 1 }]])
  })

  it('starts under a new application id in cleared storage', async () => {
    const { client, file } = deviceOf(factory)
    await client.topUp()
    const before = await client.nextKey('Pair')
    writeFileSync(file, '')
    expect((await client.nextKey('Pair')).app).toBeGreaterThan(before.app)
  })
})

describe('a conflict', () => {
  async function edited(onTheServer: (key: object) => Promise<unknown>) {
    const { client } = deviceOf(factory)
    const key = await client.put('Uuid', { name: 'Ada', age: 1 })
    await client.sync()
    await onTheServer(key)
    const mine = await client.put('Uuid', { ...(await client.get('Uuid', key))!, name: 'Mine' })
    const [conflict] = await client.sync()
    return { client, id: key.id, mine, conflict: conflict as any }
  }
  const stale = () =>
    edited((key) => rig.app.kw.update(rig.app.entity('Uuid'), key, { name: 'Theirs', age: 2 }))

  it.each([
    ['theirs', { name: 'Theirs', age: 2 }],
    ['mine', { name: 'Mine', age: 2 }],
    [{ age: 3 }, { name: 'Mine', age: 3 }],
  ] as const)('ends with %o, once, and under a version that no tab holds', async (choice, values) => {
    const { client, id, mine, conflict } = await stale()
    const resolved = await client.resolve(conflict, choice)
    await expect(client.resolve(conflict, 'mine')).rejects.toMatchObject({ code: 'NOT_FOUND' })
    await expect(client.update('Uuid', mine, {})).rejects.toMatchObject({ code: 'STALE_VERSION' })
    expect(await client.get('Uuid', { id })).toMatchObject({ ...resolved, ...values })
    await client.update('Uuid', resolved as any, { big: 1n })
    expect([await client.sync(), await onServer(id)]).toMatchObject([[], [values]])
  })

  it('takes in later edits, which a resolution must have seen', async () => {
    const { client, id, mine, conflict } = await stale()
    await client.update('Uuid', mine, { age: 9 })
    await client.receive('Uuid', await onServer(id))
    expect(await client.evict('Uuid', { id })).toBe(false)
    await expect(client.resolve(conflict, 'theirs')).rejects.toMatchObject({ code: 'STALE_VERSION' })
    await client.resolve((await client.sync())[0] as any, 'mine')
    expect([await client.sync(), await onServer(id)]).toMatchObject([
      [],
      [{ name: 'Mine', age: 9, version: 3 }],
    ])
  })

  it("follows the server's row, and is not resolved against a side that was not seen", async () => {
    const { client, id, conflict } = await stale()
    const overtaken = await onServer(id)
    await rig.app.kw.modify(rig.app.entity('Uuid'), { id }, () => ({ name: 'Later' }))
    await client.receive('Uuid', await onServer(id))
    await client.receive('Uuid', overtaken)
    const [current] = await client.conflicts()
    expect(current).toMatchObject({ mine: { name: 'Mine' }, theirs: { name: 'Later' } })
    for (const side of ['mine', 'theirs'] as const) {
      await expect(client.resolve(conflict, side)).rejects.toMatchObject({ code: 'STALE_VERSION' })
    }
    await client.resolve(current as any, 'mine')
    expect([await client.sync(), await onServer(id)]).toMatchObject([[], [{ name: 'Mine', age: 2 }]])
  })

  it.each([
    ['an edit', [{ code: 'NOT_FOUND', mine: { name: 'Mine' }, theirs: undefined }]],
    ['a removal', []],
  ])("over %s follows the deletion of the server's row", async (kind, conflicts) => {
    const { client, id, mine } = await stale()
    if (kind === 'a removal') await client.remove('Uuid', mine)
    await client.receiveRemoval('Uuid', { id })
    expect(await client.conflicts()).toMatchObject(conflicts)
  })

  it('with a deleted row keeps the edit under a new key', async () => {
    const { client, id, conflict } = await edited((key) => rig.app.kw.remove(rig.app.entity('Uuid'), key))
    expect(conflict).toMatchObject({ code: 'NOT_FOUND', mine: { name: 'Mine' }, theirs: undefined })
    const moved: any = await client.resolve(conflict, 'mine')
    await client.sync()
    expect([await onServer(id), await onServer(moved.id)]).toMatchObject([[], [{ name: 'Mine', age: 1 }]])
    expect(await client.list('Uuid')).toMatchObject([moved])
  })

  it('leaves a local version that does not come back after an eviction', async () => {
    const { client, id, conflict } = await stale()
    const held: any = await client.resolve(conflict, 'theirs')
    expect([await client.evict('Uuid', { id }), await client.list('Uuid')]).toEqual([true, []])
    const unseen = await rig.app.kw.modify(rig.app.entity('Uuid'), { id }, () => ({ name: 'Unseen' }))
    expect(unseen.version).toBe(held.version)
    await client.receive('Uuid', await onServer(id))
    await expect(client.update('Uuid', held, { name: 'Old' })).rejects.toMatchObject({
      code: 'STALE_VERSION',
    })
    await client.modify('Uuid', { id }, () => ({ age: 7 }))
    expect([await client.sync(), await onServer(id)]).toMatchObject([[], [{ name: 'Unseen', age: 7 }]])
  })

  it.each(['resolved', 'removed'])('leaves a local version that does not come back once %s', async (end) => {
    let hidden = false
    const { client } = deviceOf(factoryOf(rig.app, { authorize: () => !hidden }))
    const key = await client.put('Uuid', { name: 'Ada' })
    await client.sync()
    const held = await client.update('Uuid', key, { name: 'Mine' })
    if (end === 'removed') await client.remove('Uuid', held)
    hidden = true
    for (const conflict of await client.sync()) await client.resolve(conflict as any, 'theirs')
    expect(await client.list('Uuid')).toEqual([])
    expect(await rig.app.kw.update(rig.app.entity('Uuid'), key, { name: 'Unseen' })).toEqual(held)
    await client.receive('Uuid', await onServer(key.id))
    await expect(client.update('Uuid', held, { name: 'Old' })).rejects.toMatchObject({
      code: 'STALE_VERSION',
    })
  })

  it('stops the removal of a row that has changed', async () => {
    const { client, id, conflict } = await stale()
    await client.remove('Uuid', (await client.resolve(conflict, 'theirs')) as any)
    await rig.app.kw.modify(rig.app.entity('Uuid'), { id }, () => ({ age: 5 }))
    const [again] = await client.sync()
    expect(again).toMatchObject({ code: 'STALE_VERSION', mine: undefined, theirs: { age: 5 } })
    await client.resolve(again as any, 'mine')
    expect([await client.sync(), await onServer(id), await client.list('Uuid')]).toEqual([[], [], []])
  })

  it('over refused values lets them be corrected, under the same key', async () => {
    const { client } = deviceOf(factory)
    const { id } = await client.put('Uuid', { age: 4 })
    const [conflict] = await client.sync()
    expect(conflict).toMatchObject({ code: 'INVALID_WRITE' })
    await client.resolve(conflict as any, { name: 'Named' })
    expect([await client.sync(), await onServer(id)]).toMatchObject([[], [{ name: 'Named', age: 4 }]])
  })
})

describe('sync', () => {
  it.each([
    ['a sign-in page', () => new Response('<html>'), 'NOT_CONNECTED'],
    ["another's answer", () => Response.json({ results: [{ id: 'x', status: 'applied' }] }), 'NOT_CONNECTED'],
    ['a gateway error', () => new Response('', { status: 502 }), 'NOT_CONNECTED'],
    ['a wrong token', () => new Response('', { status: 401 }), 'NOT_AUTHORIZED'],
  ])('keeps the queue after %s', async (_title, answer, code) => {
    const { client } = deviceOf(async () => answer())
    await client.put('Uuid', { name: 'Ada' })
    await expect(client.sync()).rejects.toMatchObject({ code })
    await expect(client.topUp()).rejects.toMatchObject({ code })
    expect(await client.pending()).toHaveLength(1)
  })

  it('keeps the queue while the factory is of an earlier release', async () => {
    const { client } = deviceOf(async (request) => {
      const { format, ...rest }: any = await request.json()
      const body = JSON.stringify({ format: format + 1, ...rest })
      return factory(new Request(request.url, { method: 'POST', headers: request.headers, body }))
    })
    await client.put('Uuid', { name: 'Ada' })
    await expect(client.sync()).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' })
    await expect(client.topUp()).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' })
    expect(await client.pending()).toHaveLength(1)
  })

  it('waits out a rate limit, and splits what no request could hold', async () => {
    const limited = vi.fn(factory)
    const { client } = deviceOf(limited)
    await client.topUp()
    const large = (length: number) => client.put('Uuid', { name: 'Ada', email: '€'.repeat(length) })
    await expect(large(180_000)).rejects.toThrow('at most 524288 bytes')
    for (const length of [150_000, 150_001, 150_002]) await large(length)
    limited.mockClear()
    limited.mockResolvedValueOnce(new Response('', { status: 429, headers: { 'retry-after': '0.01' } }))
    await client.sync()
    expect([limited.mock.calls.length, await client.pending()]).toEqual([4, []])
  })

  it.each([0, 200])('keeps a queued edit when many rows are received, beside %i others', async (others) => {
    const { client } = deviceOf(factory)
    const rows = Array.from({ length: 60 + others }, () => ({ id: randomUUID(), version: 1, name: 'Old' }))
    await client.receive('Uuid', rows)
    const last = (await client.list('Uuid')).slice(-60)
    await client.update('Uuid', last.at(-1)!, { name: 'Mine' })
    await client.receive(
      'Uuid',
      last.map((row) => ({ ...row, version: 5, name: 'New' })),
    )
    const names = (await client.list('Uuid')).map(({ name }) => name)
    expect(names).toEqual([...Array(others).fill('Old'), ...Array(59).fill('New'), 'Mine'])
  })

  it('tells no listener of what changed nothing, so that one may sync or pull', async () => {
    const { client, network } = deviceOf(factory)
    network.up = false
    const row = { id: (await client.nextKey('Uuid')).id, version: 1, name: 'Ada' }
    const again = () => Promise.allSettled([client.receive('Uuid', [row]), client.nextKey('Pool')])
    await again()
    await Promise.allSettled([client.nextKey('Pair'), client.nextKey('Part')])
    const listener = vi.fn()
    client.subscribe(listener)
    await again()
    expect(listener).not.toHaveBeenCalled()
    await client.receive('Uuid', [{ ...row, version: 2 }])
    expect(listener).toHaveBeenCalledOnce()
  })

  const never = () => new Promise<never>(() => {})
  it.each([
    ['a fetch that ignores its signal', { fetch: never }],
    ['headers that never come', { headers: never }],
    ['a body without end', { fetch: async () => new Response(new ReadableStream()) }],
  ])('times out on %s, and keeps the queue', async (_title, hanging) => {
    const { client } = deviceOf(factory, 'ada', undefined, { timeoutMs: 5, ...hanging })
    await client.put('Uuid', { name: 'Ada' })
    const timedOut = { code: 'NOT_CONNECTED', message: expect.stringContaining('did not answer') }
    await expect(client.sync()).rejects.toMatchObject(timedOut)
    expect(await client.pending()).toHaveLength(1)
  })

  it('gives up on a request when the client closes', async () => {
    const asked = barrier(2)
    const client = offlineClient({
      url: '/keys',
      store: fileStore(scratchFile()),
      entities: { Uuid: entities.Uuid },
      fetch: (_url, { signal }) =>
        new Promise((_resolve, reject) => {
          signal!.onabort = reject
          asked()
        }),
    })
    onTestFinished(() => client.close())
    await client.put('Uuid', {})
    const refused = expect(client.sync()).rejects.toMatchObject({ code: 'NOT_CONNECTED' })
    await asked()
    await client.close()
    await refused
  })

  it.each([1, 2, 3])(
    'loses no edit among tabs, devices, lost answers and reloads (seed %i)',
    async (seed) => {
      const { id } = await rig.app.kw.put(rig.app.entity('Uuid'), { name: '', owner: 'ada' })
      const files = [scratchFile(), scratchFile()]
      const tabs = [0, 0, 1, 1].map((device) => deviceOf(factory, 'ada', files[device]))
      const added: string[] = []
      const letters = (...rows: any[]) => [...new Set(rows.map((row) => row.name).join(''))].sort().join('')
      const ignoring = (codes: string[], work: Promise<unknown>) =>
        work.catch((error) => expect(codes).toContain(error.code))
      const steps = {
        async edit({ client }: (typeof tabs)[0]) {
          const letter = String.fromCharCode(0x100 + added.length)
          added.push(letter)
          await client.modify('Uuid', { id }, ({ name }) => ({ name: name + letter }))
        },
        sync: ({ client }: (typeof tabs)[0]) => ignoring(['NOT_CONNECTED'], client.sync()),
        pull: async ({ client }: (typeof tabs)[0]) => client.receive('Uuid', await onServer(id)),
        async merge({ client }: (typeof tabs)[0]) {
          for (const conflict of await client.conflicts()) {
            const merging = client.resolve(conflict as any, { name: letters(conflict.mine, conflict.theirs) })
            await ignoring(['NOT_FOUND', 'STALE_VERSION'], merging)
          }
        },
        flap({ network }: (typeof tabs)[0]) {
          network.losesAnswers = !network.losesAnswers
        },
        reload: (tab: (typeof tabs)[0]) => void Object.assign(tab, deviceOf(factory, 'ada', tab.file)),
      }
      for (const tab of tabs) await steps.pull(tab)
      const step = fc.constantFrom(
        ...(['edit', 'edit', 'sync', 'sync', 'pull', 'merge', 'flap', 'reload'] as const),
      )
      await Promise.all(
        tabs.map(async (tab, at) => {
          for (const name of fc.sample(step, { seed: seed * 10 + at, numRuns: 40 })) await steps[name](tab)
        }),
      )
      for (const tab of tabs) {
        tab.network.losesAnswers = false
        while ((await tab.client.sync()).length > 0) await steps.merge(tab)
      }
      expect(letters(...(await onServer(id)))).toBe(added.join(''))
    },
  )
})
