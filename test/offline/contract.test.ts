import { randomUUID } from 'node:crypto'
import { copyFileSync } from 'node:fs'
import type { IdFactory } from 'keywright/offline'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { type OpenApp, type Started, targets } from '../harness/index.ts'
import { fuzz } from './fuzz.ts'
import { barrier, deviceOf, keysOf, post, scratchFile, send } from './rig.ts'
import { factoryOf, spec } from './spec.ts'

const LEASED = ['Pair', 'Part', 'Pool'] as const

describe.each(targets)('the id factory with $name', (target) => {
  let started: Started
  let app: OpenApp
  let factory: IdFactory
  beforeAll(async () => {
    started = await target.start(spec)
    app = started.app
    factory = factoryOf(app)
  })
  afterAll(() => started?.stop())

  const create = (id: string, values: object = { name: 'Ada' }) => ({
    entity: 'Uuid',
    operation: 'create',
    key: { id },
    values,
  })
  const update = (id: string, version: number, values: object) => ({
    ...create(id, values),
    operation: 'update',
    version,
  })
  /** A factory whose writes all pass their checks before any of them is made. */
  const racing = (count: number) => {
    const meet = barrier(count)
    return factoryOf(app, { authorize: () => meet().then(() => true) })
  }

  it("issues nothing twice, to two instances at once or to the application's own handle", async () => {
    const instances = [factory, factoryOf(app)]
    const each = (route: string, body?: object) =>
      Promise.all(
        Array.from({ length: 6 }, async (_, at) => (await post(instances[at % 2]!, route, body)).body),
      )
    const [apps, partitions, pools, ownPool, ownPart] = await Promise.all([
      each('apps', { label: 'tablet' }),
      each('partitions', { entity: 'Part' }),
      each('keys', { entity: 'Pool', count: 5 }),
      app.kw.withKeys(app.entity('Pool'), Array(12).fill({})),
      app.kw.withKeys(app.entity('Part'), Array(12).fill({})),
    ])
    const own = (rows: any[]) => rows.map((row) => BigInt(row.id))
    expect(new Set([...apps, ...partitions].map(({ appId }) => appId)).size).toBe(12)
    expect(new Set([...keysOf(partitions), ...own(ownPart)]).size).toBe(6 * 8 + 12)
    expect(new Set([...keysOf(pools.flatMap(({ ranges }) => ranges)), ...own(ownPool)]).size).toBe(6 * 5 + 12)
    const { appId } = partitions[0]
    expect(partitions[0]).toEqual({ appId, start: `${appId * 8}`, end: `${appId * 8 + 8}` })
    expect(await app.kw.application(apps[0].appId)).toMatchObject({ label: 'tablet' })
  })

  it("answers one caller's idempotency key alike, also in a race", async () => {
    const headers = { 'idempotency-key': randomUUID() }
    const ask = (instance: IdFactory, more = {}) =>
      post(instance, 'keys', { entity: 'Pool' }, { ...headers, ...more })
    const instance = racing(4)
    const answers = [...(await Promise.all([1, 2, 3, 4].map(() => ask(instance)))), await ask(factory)]
    expect(answers.map(({ body }) => body)).toEqual(Array(5).fill({ ranges: answers[0]!.body.ranges }))
    const stranger = await ask(factory, { authorization: 'bob' })
    expect(new Set(keysOf([...stranger.body.ranges, ...answers[0]!.body.ranges])).size).toBe(16)
    expect((await post(factory, 'apps', undefined, headers)).status).toBe(422)
  })

  it('applies what a client did offline once, for each strategy, though an answer is lost', async () => {
    const { client, network } = deviceOf(factory, 'eve')
    await client.topUp()
    network.up = false
    const values = {
      name: 'Zoë 🙂',
      age: 36,
      big: 2n ** 63n - 1n,
      seen: new Date('2025-03-04T05:06:07.008Z'),
    }
    const kept = new Map<string, any>()
    for (const name of [...LEASED, 'Uuid'] as const) {
      kept.set(name, await client.put(name, { ...(await client.put(name, { name: 'draft' })), ...values }))
      await client.remove(name, await client.put(name, { name: 'gone' }))
    }
    await expect(client.sync()).rejects.toMatchObject({ code: 'NOT_CONNECTED' })
    Object.assign(network, { up: true, losesAnswers: true })
    await expect(client.sync()).rejects.toMatchObject({ code: 'NOT_CONNECTED' })
    expect(await client.pending()).toHaveLength(16)
    network.losesAnswers = false
    expect([await client.sync(), await client.pending()]).toEqual([[], []])
    for (const [name, { id }] of kept) {
      const rows = await app.find(name, { owner: 'eve' })
      expect(rows).toMatchObject([{ ...values, big: target.int64(values.big), version: 2 }])
      expect(String(rows[0]!.id)).toBe(String(id))
    }
  })

  it('applies a write that races with its own copy once, and never revives its row', async () => {
    const id = randomUUID()
    const first = { id: randomUUID(), ...create(id) }
    for (const [version, write] of [first, { id: randomUUID(), ...update(id, 1, { age: 1 }) }].entries()) {
      const instance = racing(3)
      const results = await Promise.all([1, 2, 3].map(() => send(instance, [write])))
      expect(results.flat()).toEqual(Array(3).fill({ status: 'applied', version: version + 1 }))
    }
    await app.kw.remove(app.entity('Uuid'), { id, version: 2 })
    expect(await send(factory, [first])).toEqual([{ status: 'applied', version: 1 }])
    expect(await app.find('Uuid', { id })).toEqual([])
    // Without its receipt, the same write does bring the row back.
    await send(factory, [create(id)])
    expect(await app.find('Uuid', { id })).toHaveLength(1)
  })

  it('lets one of several racing writes win, and shows the others its row', async () => {
    const id = randomUUID()
    for (const [code, write] of [
      ['ALREADY_EXISTS', (age: number) => create(id, { name: 'Ada', age })],
      ['STALE_VERSION', (age: number) => update(id, 1, { age })],
    ] as const) {
      const instance = racing(3)
      const results = (await Promise.all([0, 1, 2].map((age) => send(instance, [write(age)])))).flat()
      const age = results.findIndex(({ status }) => status === 'applied')
      expect(results.toSpliced(age, 1)).toMatchObject(Array(2).fill({ code, theirs: { values: { age } } }))
    }
  })

  it('keeps no write without its receipt', async () => {
    const id = randomUUID()
    const errors: unknown[] = []
    const rename = (from: string, to: string) =>
      started.database.exec(`alter table keywright_offline_receipts rename column ${from} to ${to}`)
    const write = { id, ...create(id) }
    await rename('answered_at_ms', 'hidden')
    const failed = await post(factoryOf(app, { onError: (error) => errors.push(error) }), 'sync', {
      writes: [write],
    })
    await rename('hidden', 'answered_at_ms')
    expect([failed.status, errors.length, await app.find('Uuid', { id })]).toEqual([500, 1, []])
    expect(JSON.stringify(failed.body)).not.toContain('answered_at_ms')
    expect(await send(factory, [write])).toEqual([{ status: 'applied', version: 1 }])
  })

  it('gives a stale write back with both sides, and holds back the edits behind it', async () => {
    const { client } = deviceOf(factory)
    const seen = new Date('2025-01-02T03:04:05.006Z')
    const key = await client.put('Pool', { name: 'Ada', big: 2n ** 62n + 1n, seen })
    await client.sync()
    const id = target.int64(key.id)
    await app.kw.update(app.entity('Pool'), { id, version: 1 }, { name: 'Theirs', age: 7 })
    // The second edit expects version 2, which the server now has.
    await client.update('Pool', await client.update('Pool', key, { name: 'Mine' }), { name: 'Mine again' })
    const conflicts = await client.sync()
    expect(conflicts).toMatchObject([{ code: 'STALE_VERSION', mine: { name: 'Mine again' } }])
    const theirs = { id: key.id, version: 2, name: 'Theirs', email: null, age: 7, big: 2n ** 62n + 1n, seen }
    expect(conflicts[0]!.theirs).toEqual(theirs)
    expect(await app.find('Pool', { id })).toMatchObject([{ name: 'Theirs', version: 2 }])
    await client.resolve(conflicts[0] as any, 'mine')
    expect(await client.sync()).toEqual([])
    expect(await app.find('Pool', { id })).toMatchObject([{ name: 'Mine again', age: 7, version: 3 }])
  })

  it("finds the clash when a client's storage was copied, and overwrites nothing", async () => {
    const original = deviceOf(factory, 'twin')
    await original.client.topUp()
    const file = scratchFile()
    copyFileSync(original.file, file)
    const copy = deviceOf(factory, 'twin', file).client
    for (const name of LEASED) {
      const key = await original.client.put(name, { name: 'original' })
      expect(await copy.put(name, { name: 'copy' })).toEqual(key)
      await copy.update(name, key, { age: 2 })
    }
    await original.client.sync()
    const conflicts = await copy.sync()
    const clash = {
      code: 'ALREADY_EXISTS',
      mine: { name: 'copy', age: 2 },
      theirs: { name: 'original', age: null },
    }
    expect(conflicts).toMatchObject([clash, clash, clash])
    for (const conflict of conflicts) await copy.resolve(conflict as any, 'mine')
    for (const name of LEASED) await original.client.put(name, { name: 'later' })
    expect([await copy.sync(), await original.client.sync()]).toEqual([[], []])
    for (const name of LEASED) {
      const rows = await app.find(name, { owner: 'twin' })
      expect(rows.map((row) => `${row.name} ${row.age}`).sort()).toEqual([
        'copy 2',
        'later null',
        'original null',
      ])
    }
  })

  it('takes nothing from a store while another caller is signed in', async () => {
    const { client, network } = deviceOf(factory, 'first')
    const doomed = await client.put('Uuid', { name: 'Doomed' })
    await client.topUp()
    await client.sync()
    await client.remove('Uuid', doomed)
    await client.put('Uuid', { name: 'Private' })
    await client.nextKey('Pool')
    network.signedIn = 'second'
    await expect(client.sync()).rejects.toMatchObject({ code: 'NOT_AUTHORIZED' })
    await expect(client.topUp()).rejects.toMatchObject({ code: 'NOT_AUTHORIZED' })
    expect([(await client.pending()).length, await app.find('Uuid', { owner: 'second' })]).toEqual([2, []])
    network.signedIn = 'first'
    expect(await client.sync()).toEqual([])
    expect(await app.find('Uuid', { owner: 'first' })).toMatchObject([{ name: 'Private' }])
  })

  it.each(['Uuid', 'Pool'] as const)(
    'passes no copy of a deleted row against the %s row that takes its key',
    async (name) => {
      const { client } = deviceOf(factory)
      const other = deviceOf(factory).client
      const first = await client.put(name, { name: 'First' })
      const stored = () =>
        app.find(name, { id: name === 'Pool' ? target.int64(first.id as bigint) : first.id })
      await client.sync()
      await other.receive(name, await stored())
      await client.remove(name, first)
      await client.put(name, { id: first.id, name: 'Second' })
      await client.sync()
      await other.update(name, first, { name: 'First, edited' })
      expect(await other.sync()).toMatchObject([{ code: 'STALE_VERSION', theirs: { name: 'Second' } }])
      await expect(client.update(name, first, {})).rejects.toMatchObject({ code: 'STALE_VERSION' })
      await client.modify(name, first, () => ({ age: 1 }))
      expect([await client.sync(), await stored()]).toMatchObject([[], [{ name: 'Second', age: 1 }]])
    },
  )

  it('takes a new key only from the client that it was issued to', async () => {
    const [{ start, end }] = (await post(factory, 'keys', { entity: 'Pool' })).body.ranges
    const { appId } = (await post(factory, 'apps')).body
    const part = (await post(factory, 'partitions', { entity: 'Part' })).body
    const row = (entity: string, key: object) => ({
      entity,
      operation: 'create',
      key,
      values: { name: 'Ada' },
    })
    const own = [
      row('Pool', { id: start }),
      row('Pair', { app: appId, id: 1 }),
      row('Part', { id: part.start }),
    ]
    const beyond = [
      row('Pool', { id: end }),
      row('Pair', { app: appId + 1, id: 1 }),
      row('Tsid', { id: '5' }),
    ]
    const results = [
      ...(await send(factory, own, { 'keywright-client': 'two' })),
      ...(await send(factory, own, { authorization: 'bob' })),
      ...(await send(factory, beyond)),
    ]
    expect(results.map(({ code }) => code)).toEqual(Array(9).fill('KEY_NOT_ISSUED'))
    expect(await send(factory, own)).toEqual(Array(3).fill({ status: 'applied', version: 1 }))
  })

  it("reveals nobody's row to a guessed key", async () => {
    const id = randomUUID()
    await send(factory, [create(id, { name: 'Secret' })])
    const guesses = (id: string) => [
      update(id, 1, { name: 'Taken' }),
      update(id, 9, {}),
      update(id, 1, { age: 'wrong' }),
      { entity: 'Uuid', operation: 'remove', key: { id }, version: 1 },
    ]
    const asBob = (write: object) => send(factory, [write], { authorization: 'bob' })
    expect(await Promise.all(guesses(id).map(asBob))).toEqual(
      await Promise.all(guesses(randomUUID()).map(asBob)),
    )
    expect(await asBob(create(id))).toEqual([
      { status: 'conflict', code: 'ALREADY_EXISTS', message: expect.any(String) },
    ])
    const [audited] = await send(factory, [update(id, 1, { name: 'Taken' })], { authorization: 'auditor' })
    expect(audited).toMatchObject({ code: 'NOT_AUTHORIZED', theirs: { values: { name: 'Secret' } } })
    expect(audited.theirs.values).not.toHaveProperty('owner')
    expect(await app.find('Uuid', { id })).toMatchObject([{ name: 'Secret', version: 1 }])
  })

  it('refuses a bad write alone, and applies those behind it', async () => {
    const email = `${randomUUID()}@example.com`
    const bad = [
      { name: null },
      {},
      { name: 'Ada', email },
      { name: 'Ada', owner: 'bob' },
      { name: { set: 'Ada' } },
      { name: 'Ada', age: 1.5 },
      // SQLite stores any value in any column.
      ...(target.kind === 'sqlite' ? [] : [{ name: 'x'.repeat(200) }, { name: 'Ada', age: 2 ** 40 }]),
    ]
    const writes = [{ name: 'Ada', email }, ...bad, { name: 'Last' }].map((values) =>
      create(randomUUID(), values),
    )
    const results = await send(factory, writes)
    expect(results.map(({ status, code }: any) => code ?? status)).toEqual([
      'applied',
      ...bad.map(() => 'INVALID_WRITE'),
      'applied',
    ])
  })

  it('answers any request, or refuses it with a 4xx', () => fuzz(app))
})
