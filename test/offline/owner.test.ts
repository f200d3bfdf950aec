import { randomUUID } from 'node:crypto'
import { fileStore, type IdFactory } from 'keywright/offline'
import { beforeAll, describe, expect, it } from 'vitest'
import { barrier, deviceOf, oneApp, post, scratchFile } from './rig.ts'
import { entities, factoryOf } from './spec.ts'

const rig = oneApp()
let factory: IdFactory
beforeAll(() => {
  factory = factoryOf(rig.app)
})

const REFUSED = { code: 'NOT_AUTHORIZED' }
const ONLY_UUIDS = { entities: { Uuid: entities.Uuid } }
const unreachable: IdFactory = () => Promise.reject(new TypeError('fetch failed'))

/** Answers as the factory of format 1 does, which knows no claims. */
const withoutClaims: IdFactory = async (request) => {
  const { claim } = (await request.clone().json()) as any
  if (!claim) return factory(request)
  return Response.json({ error: { code: 'BAD_REQUEST', message: 'An unknown member.' } }, { status: 400 })
}

/** Opens the store in `file` as another caller, who is refused, and then as Ada, whose writes all arrive. */
async function expectOnlyAda(file: string, options: object = {}) {
  const other = randomUUID()
  const stranger = deviceOf(factory, other, file, options).client
  const queued = await stranger.pending()
  await expect(stranger.sync()).rejects.toMatchObject(REFUSED)
  expect([await stranger.pending(), await rig.app.find('Uuid', { owner: other })]).toEqual([queued, []])
  await stranger.close()
  const { client } = deviceOf(factory, 'ada', file, options)
  expect([await client.sync(), await client.pending()]).toEqual([[], []])
}

describe('a store', () => {
  it('that leases nothing is claimed when it is opened', async () => {
    const { client, network, file } = deviceOf(factory, 'ada', undefined, ONLY_UUIDS)
    await client.put('Uuid', { name: 'Ada' })
    network.signedIn = 'bob'
    await expect(client.sync()).rejects.toMatchObject(REFUSED)
    await expectOnlyAda(file, ONLY_UUIDS)
  })

  it('is claimed though the answer is lost', async () => {
    const { client, network, file } = deviceOf(factory, 'ada', undefined, ONLY_UUIDS)
    network.losesAnswers = true
    await client.put('Uuid', { name: 'Ada' })
    await expect(client.sync()).rejects.toMatchObject({ code: 'NOT_CONNECTED' })
    await expectOnlyAda(file, ONLY_UUIDS)
  })

  it('is checked in each request, so a change of caller between two stops the second', async () => {
    const { client, network } = deviceOf(async (request) => {
      const { writes } = (await request.clone().json()) as any
      if (writes?.length) network.signedIn = 'late'
      return factory(request)
    })
    for (let at = 0; at < 101; at++) await client.put('Uuid', { name: 'Ada' })
    await expect(client.sync()).rejects.toMatchObject(REFUSED)
    expect([(await client.pending()).length, await rig.app.find('Uuid', { owner: 'late' })]).toEqual([1, []])
  })

  it('goes to one of two callers who claim it at once', async () => {
    const meet = barrier(2)
    const racing = factoryOf(rig.app, { authorize: () => meet().then(() => true) })
    const { id } = await rig.app.kw.put(rig.app.entity('Uuid'), { name: 'Shared' })
    // Looking at this write holds each claim after it has found the store to be nobody's.
    const claim = { writes: [{ id, entity: 'Uuid', operation: 'remove', key: { id }, version: 1 }] }
    const claiming = ['ada', 'bob'].map((authorization) =>
      post(racing, 'sync', { writes: [], claim }, { authorization, 'keywright-client': id }),
    )
    expect((await Promise.all(claiming)).map(({ status }) => status).sort()).toEqual([200, 403])
  })

  it("stays its owner's when the receipts are deleted", async () => {
    const { client, file } = deviceOf(factory, 'ada', undefined, ONLY_UUIDS)
    await client.topUp()
    await client.put('Uuid', { name: 'Ada' })
    await client.close()
    await rig.database.exec('delete from keywright_offline_receipts')
    await expectOnlyAda(file, ONLY_UUIDS)
  })

  it('that was filled before it reached the factory belongs to its "caller"', async () => {
    const { client, file } = deviceOf(unreachable, 'ada', undefined, { caller: 'ada' })
    await client.put('Uuid', { name: 'Ada' })
    const misnamed = deviceOf(factory, 'bob', file, { caller: 'bob' }).client
    await expect(misnamed.list('Uuid')).rejects.toMatchObject(REFUSED)
    await expectOnlyAda(file)
  })

  it.each([null, '', {}, 1.5])('takes no %j as its caller', (caller) => {
    const open = () => deviceOf(factory, 'ada', undefined, { caller })
    expect(open).toThrow(expect.objectContaining({ code: 'INVALID_OPTION' }))
  })
})

describe('a store of format 1', () => {
  type Client = ReturnType<typeof deviceOf>['client']

  /** A store that Ada has used, and that nobody has claimed. */
  async function unclaimed(
    options: object,
    use: (client: Client, goOffline: () => void) => Promise<unknown>,
  ) {
    const { client, network, file } = deviceOf(withoutClaims, 'ada', undefined, options)
    await client.topUp()
    await use(client, () => Object.assign(network, { up: false }))
    await client.close()
    await fileStore(file).transact('write', async (tx) => {
      const { owner, ...meta } = JSON.parse((await tx.get('meta'))!)
      await tx.set('meta', JSON.stringify(meta))
    })
    return file
  }

  it.each(['Pair', 'Part', 'Pool'] as const)('belongs to the caller who leased its %s keys', async (name) => {
    const options = { entities: { Uuid: entities.Uuid, [name]: entities[name] } }
    await expectOnlyAda(await unclaimed(options, (client) => client.put('Uuid', { name: 'Ada' })), options)
  })

  it('belongs to the caller who leased the keys of its queued rows, when its stock is used up', async () => {
    const options = { entities: { Pool: entities.Pool } }
    const file = await unclaimed(options, async (client, goOffline) => {
      goOffline()
      for (let at = 0; at < 8; at++) await client.put('Pool', { name: 'Ada' })
    })
    await expectOnlyAda(file, options)
  })

  it('that leases nothing belongs to no caller from whom the rows of its writes are hidden', async () => {
    const file = await unclaimed(ONLY_UUIDS, async (client) => {
      const row = await client.put('Uuid', { name: 'Doomed' })
      await client.sync()
      await client.put('Uuid', { name: 'Private' })
      await client.remove('Uuid', row)
    })
    await expectOnlyAda(file, ONLY_UUIDS)
  })

  it('opens for an owner who has lost the rows of all its writes, once "caller" names them', async () => {
    const row = await rig.app.kw.put(rig.app.entity('Uuid'), { name: 'Given away', owner: 'bob' })
    const file = await unclaimed(ONLY_UUIDS, async (client) => {
      await client.receive('Uuid', [row])
      await client.update('Uuid', row, { age: 1 })
    })
    const { client } = deviceOf(factory, 'ada', file, { ...ONLY_UUIDS, caller: 'ada' })
    expect(await client.sync()).toMatchObject([{ code: 'NOT_FOUND' }])
  })
})

describe('a factory that knows no claims', () => {
  it('serves a client', async () => {
    const { client } = deviceOf(withoutClaims)
    const { id } = await client.put('Pool', { name: 'Ada' })
    expect(await client.sync()).toEqual([])
    expect(await rig.app.find('Pool', { id: rig.target.int64(id) })).toHaveLength(1)
  })

  it('gets nothing from a client whose "caller" it cannot check', async () => {
    const { client } = deviceOf(withoutClaims, 'ada', scratchFile(), { caller: 'ada' })
    await client.put('Uuid', { name: 'Ada' })
    await expect(client.sync()).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' })
    expect(await client.pending()).toHaveLength(1)
  })
})
