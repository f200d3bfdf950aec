import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import fc from 'fast-check'
import { idFactory, nodeHandler } from 'keywright/offline'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { keysOf, oneApp, post, send } from './rig.ts'
import { factoryOf, fields, spec } from './spec.ts'

const rig = oneApp()
const create = (values: object = { name: 'Ada' }, id = randomUUID()) => ({
  entity: 'Uuid',
  operation: 'create',
  key: { id },
  values,
})

describe('declaring a factory', () => {
  const open = { authenticate: () => 'ada', authorize: () => true }
  const uuids = (more: object) => ({ ...open, entities: { a: { entity: rig.app.entity('Uuid'), ...more } } })

  it.each([
    ['no options', () => undefined, 'open to nobody'],
    ['no authorize', () => ({ authenticate: open.authenticate }), 'open to nobody'],
    ['no authenticate', () => ({ authorize: open.authorize }), 'open to nobody'],
    ['a misspelt option', () => ({ ...open, entites: {} }), 'entites'],
    ['a rate of zero', () => ({ ...open, leaseRate: { burst: 0, perMinute: 1 } }), 'leaseRate.burst'],
    ['a logger for onError', () => ({ ...open, onError: console }), 'onError must be a function'],
    ['values for onCreate', () => uuids({ onCreate: { owner: 'ada' } }), 'onCreate as a function'],
    ['a bare entity', () => ({ ...open, entities: { a: rig.app.entity('Uuid') } }), '{ entity, fields }'],
    ['fields as a list', () => uuids({ fields: ['name'] }), 'must be an object'],
    ['an unknown type', () => uuids({ fields: { name: 'text' } }), 'unknown type'],
    ['a misspelt field', () => uuids({ fields: { nmae: 'string' } }), 'no property "nmae"'],
    ['the version as a field', () => uuids({ fields: { version: 'number' } }), 'not fields'],
  ])('refuses %s', (_title, options, message) => {
    expect(() => idFactory(rig.app.kw, options() as any)).toThrow(message)
  })

  it('refuses anything but a handle', () => {
    expect(() => idFactory(rig.app.orm, open)).toThrow('takes a handle')
  })
})

describe('a request', () => {
  it.each([
    [401, 'apps', undefined, { authorization: null }],
    [401, 'sync', '{', { authorization: null }],
    [403, 'apps', undefined, { authorization: 'auditor' }],
    [400, 'apps', '{', {}],
    [400, 'apps', '[]', {}],
    [400, 'apps', { format: '1' }, {}],
    [400, 'apps', { lable: 'x' }, {}],
    [400, 'apps', { label: 'a\0b' }, {}],
    [400, 'apps', undefined, { 'idempotency-key': 'k'.repeat(256) }],
    [400, 'keys', { entity: 'constructor' }, {}],
    [400, 'keys', { entity: 'Part' }, {}],
    [400, 'partitions', { entity: 'Uuid' }, {}],
    [400, 'keys', { entity: 'Pool', count: 0 }, {}],
    [400, 'keys', { entity: 'Pool', count: 1e18 }, {}],
    [400, 'sync', { writes: [] }, { 'keywright-client': null }],
    [400, 'sync', { writes: [{ id: 'w', ...create(), operation: 'update' }] }, {}],
    [400, 'sync', { writes: [], claim: [] }, {}],
    [400, 'sync', { writes: [], claim: { caller: 7 } }, {}],
    [400, 'sync', { writes: [], claim: { keys: [{ entity: 'Pool', value: 'x' }] } }, {}],
    [400, 'sync', { writes: [], claim: { writes: [{}] } }, {}],
    [404, 'nothing', undefined, {}],
    [405, 'health', undefined, {}],
    [413, 'apps', ' '.repeat(4097), {}],
    [413, 'sync', ' '.repeat(2 ** 20 + 1), {}],
    [413, 'sync', { writes: Array(101).fill({}) }, {}],
    [200, 'apps/', '\ufeff{ }\r\n', {}],
  ])('gets %i at /%s (case %#)', async (status, route, body, headers) => {
    expect((await post(factoryOf(rig.app), route, body, headers)).status).toBe(status)
  })

  it('of a later format is refused as such, whatever else it holds', async () => {
    const { status, body } = await post(factoryOf(rig.app), 'sync', { format: 2, changes: [] })
    expect([status, body.error.code]).toEqual([400, 'FORMAT_TOO_NEW'])
  })

  it('gets no 5xx for any path, method, header or bytes', async () => {
    const factory = factoryOf(rig.app)
    const text = fc.string({
      unit: fc.integer({ min: 32, max: 255 }).map(String.fromCharCode),
      size: 'medium',
    })
    const header = fc.constantFrom('keywright-client', 'idempotency-key', 'content-length', 'content-type')
    const requests = fc.record({
      path: fc.oneof(
        fc.constantFrom('apps', 'keys', 'partitions', 'sync', 'health'),
        fc.constant('keys'),
        text,
      ),
      method: fc.constantFrom('POST', 'POST', 'POST', 'PUT'),
      headers: fc.dictionary(header, fc.oneof(text, fc.nat(9999).map(String))),
      body: fc.oneof(fc.uint8Array(), text, fc.constant('{"entity":"Pool"}')),
    })
    const statuses = new Set<number>()
    for (const { path, headers, ...init } of fc.sample(requests, { seed: 11, numRuns: 400 })) {
      const all = { ...init, headers: { ...headers, authorization: 'ada' } }
      statuses.add((await factory(new Request(`http://factory.test/${path}`, all))).status)
    }
    expect([...statuses].sort()).toEqual([200, 400, 404, 405, 413])
  })

  it('is applied in no part if any part is malformed', async () => {
    const first = { id: randomUUID(), ...create() }
    const deep = `{"id":"w","entity":"Uuid","operation":"create","key":{"id":${'['.repeat(1e5)}${']'.repeat(1e5)}}}`
    const { status } = await post(factoryOf(rig.app), 'sync', `{"writes":[${JSON.stringify(first)},${deep}]}`)
    expect([status, await rig.app.find('Uuid', first.key)]).toEqual([400, []])
  })

  it('stops reading a body without end', async () => {
    const body = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1024).fill(32)) })
    const init = { method: 'POST', headers: { authorization: 'ada' }, body, duplex: 'half' }
    expect(
      (await factoryOf(rig.app)(new Request('http://factory.test/sync', init as RequestInit))).status,
    ).toBe(413)
  })

  it("gets no more keys than the pool's size", async () => {
    const { body } = await post(factoryOf(rig.app), 'keys', { entity: 'Pool', count: 1e6 })
    expect(keysOf(body.ranges)).toHaveLength(8)
  })

  it('is limited for each caller, until time has passed', async () => {
    const now = vi.spyOn(performance, 'now').mockReturnValue(1234.5)
    onTestFinished(() => now.mockRestore())
    const factory = factoryOf(rig.app, { leaseRate: undefined })
    const statuses = async (count: number, headers = {}) =>
      (await Promise.all(Array.from({ length: count }, () => post(factory, 'apps', '', headers)))).map(
        ({ status }) => status,
      )
    expect(await statuses(61)).toEqual([...Array(60).fill(200), 429])
    const refused = await post(factory, 'apps', '', { 'keywright-client': 'another' })
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1'])
    expect(await statuses(1, { authorization: 'bob' })).toEqual([200])
    now.mockReturnValue(3234.5)
    expect(await statuses(3)).toEqual([200, 200, 429])
  })

  it('is refused unless authorize says true, and for a caller without an id', async () => {
    const onError = vi.fn()
    expect((await post(factoryOf(rig.app, { authorize: () => 'no' as any }), 'apps')).status).toBe(403)
    expect(
      (await post(factoryOf(rig.app, { authenticate: () => true as any, onError }), 'apps')).status,
    ).toBe(500)
    expect(onError.mock.calls[0]![0].message).toContain("caller's id")
  })
})

describe('sync', () => {
  it('asks authorize with the caller, the operation and the stored row', async () => {
    const authorize = vi.fn(() => true)
    const write = create()
    const update = { ...write, operation: 'update', version: 7, values: { age: 3 } }
    await send(factoryOf(rig.app, { authorize }), [write, update])
    const [stored] = await rig.app.find('Uuid', write.key)
    const asked = { caller: 'ada', entity: 'Uuid' }
    expect(authorize.mock.calls.flat()).toEqual([
      { ...asked, operation: 'create', values: { ...write.key, name: 'Ada' } },
      { ...asked, operation: 'update', values: { ...write.key, age: 3 }, stored },
      { ...asked, operation: 'read', stored },
    ])
  })

  it('knows a resent write in another order of members, and an id that is used again', async () => {
    const factory = factoryOf(rig.app)
    const write = { id: randomUUID(), ...create({ name: 'Ada', age: 1 }) }
    const again = [{ age: 1, name: 'Ada' }, { name: 'Bob' }].map((values) => ({ ...write, values }))
    expect(await send(factory, [write, ...again])).toMatchObject([
      { status: 'applied' },
      { status: 'applied' },
      { code: 'INVALID_WRITE' },
    ])
  })

  it('keeps a refused write unapplied when a late copy arrives', async () => {
    const write = { id: randomUUID(), ...create() }
    for (const allowed of [false, true]) {
      const results = await send(factoryOf(rig.app, { authorize: () => allowed }), [write])
      expect(results).toMatchObject([{ code: 'NOT_AUTHORIZED' }])
    }
  })

  it("skips a row's writes behind its conflict, however the key is spelt", async () => {
    const factory = factoryOf(rig.app)
    const write = create()
    const update = (id: string, version: number) => ({ ...write, operation: 'update', key: { id }, version })
    const { id } = write.key
    const results = await send(factory, [write, update(id, 0), update(id.toUpperCase(), 1), create()])
    expect(results.map(({ status }: any) => status)).toEqual(['applied', 'conflict', 'skipped', 'applied'])
  })

  it('writes nothing without fields, and takes any key without checkKeys', async () => {
    const entity = rig.app.entity('Pool')
    const factory = factoryOf(rig.app, {
      entities: { closed: { entity }, open: { entity, fields, checkKeys: false } },
    })
    const writes = ['closed', 'open'].map((entity) => ({ ...create(), entity, key: { id: '900000' } }))
    expect(await send(factory, writes)).toMatchObject([{ code: 'INVALID_WRITE' }, { status: 'applied' }])
  })
})

it('reports its health without a token, and issues nothing without its tables', async () => {
  const health = new Request('http://factory.test/health')
  expect(await (await factoryOf(rig.app)(health)).json()).toEqual({ status: 'ok' })
  const { app, database, stop } = await rig.target.start(spec)
  onTestFinished(stop)
  await database.exec('drop table keywright_offline_receipts')
  const onError = vi.fn()
  const factory = factoryOf(app, { onError })
  expect([(await factory(health)).status, (await post(factory, 'apps')).status]).toEqual([503, 503])
  expect(onError.mock.calls[0]![0].code).toBe('NOT_SET_UP')
})

it('serves node:http, also behind a body parser', async () => {
  const handler = nodeHandler(factoryOf(rig.app))
  const server = createServer(async (request, response) =>
    handler(
      request.url!.startsWith('/parsed') ? Object.assign(request, { body: await json(request) }) : request,
      response,
    ),
  ).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const status = async (path: string, body: unknown) => {
    const init = { method: 'POST', headers: { authorization: 'ada' }, body, duplex: 'half' } as RequestInit
    return (await fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`, init)).status
  }
  const large = ' '.repeat(5_000_000)
  expect([await status('/keys', large), await status('/keys', new Blob([large]).stream())]).toEqual([
    413, 413,
  ])
  const body = '{"entity":"Pool"}'
  expect([await status('/keys', body), await status('/parsed/keys', body)]).toEqual([200, 200])
})
