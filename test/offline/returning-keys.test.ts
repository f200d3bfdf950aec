// Rows that start at a random version: those with a derived key, and those that take a deleted row's key.
import { randomUUID } from 'node:crypto'
import { derived } from 'keywright'
import { fileStore, type IdFactory, versionedStore } from 'keywright/offline'
import { beforeAll, describe, expect, it } from 'vitest'
import { deviceOf, oneApp, scratchFile } from './rig.ts'
import { entities, factoryOf, fields, spec } from './spec.ts'

const id = { kind: 'key', strategy: 'derived("key-{name}")' } as const
const rig = oneApp({ ...spec, Named: { columns: { ...spec.Uuid!.columns, id } } })
const declared = { entities: { Uuid: entities.Uuid, Named: { key: { id: derived('key-{name}') }, fields } } }
let factory: IdFactory
beforeAll(() => {
  const served = (name: string) => ({ entity: rig.app.entity(name), fields, checkKeys: false })
  factory = factoryOf(rig.app, {
    entities: { Uuid: served('Uuid'), Named: served('Named') },
    authorize: () => true,
  })
})

const device = () => deviceOf(factory, 'ada', undefined, declared) as any

describe('a row with a derived key', () => {
  it('takes the edits behind its create, across requests, a lost answer and a removal', async () => {
    const { client, network } = device()
    const row = { id: 'key-ada', name: 'ada' }
    const grow = () => client.modify('Named', row, ({ age = 0 }: any) => ({ age: age + 1 }))
    await client.topUp()
    for (const edits of [110, 100]) {
      if (edits === 100) await client.remove('Named', await client.get('Named', row))
      await client.put('Named', row)
      for (let at = 0; at < edits; at++) await grow()
    }
    network.losesAnswers = true
    await expect(client.sync()).rejects.toMatchObject({ code: 'NOT_CONNECTED' })
    network.losesAnswers = false
    expect(await client.sync()).toEqual([])
    await grow()
    expect(await client.sync()).toEqual([])
    const [stored] = await rig.app.find('Named', row)
    expect([stored!.age, Number(stored!.version) > 2 ** 20]).toEqual([101, true])
  })

  it('is received in place of an earlier row that had a higher version', async () => {
    const { client } = device()
    await client.receive('Named', [{ id: 'key-eve', version: 2 ** 29, age: 1 }])
    await client.receive('Named', [{ id: 'key-eve', version: 2 ** 21, age: 2 }])
    await client.receive('Named', [{ id: 'key-eve', version: 2 ** 21 - 1, age: 3 }])
    expect(await client.list('Named')).toMatchObject([{ age: 2 }])
  })

  it('passes no copy of an earlier row in a store without a server', async () => {
    const store = versionedStore({ store: fileStore(scratchFile()), ...declared })
    const first = await store.put('Named', { id: 'key-bob' })
    await store.remove('Named', first)
    await store.put('Named', { id: 'key-bob' })
    await expect(store.update('Named', first, {})).rejects.toMatchObject({ code: 'STALE_VERSION' })
  })
})

it('passes no copy against a row that a client puts back after the application deleted it', async () => {
  const row = await rig.app.kw.put(rig.app.entity('Uuid'), { id: randomUUID(), name: 'First' })
  const [one, other] = [device().client, device().client]
  for (const client of [one, other]) {
    await client.receive('Uuid', [row])
    await client.update('Uuid', row, { age: 1 })
  }
  await rig.app.kw.remove(rig.app.entity('Uuid'), row)
  await one.resolve((await one.sync())[0], 'theirs')
  await one.put('Uuid', { id: row.id, name: 'Second' })
  expect(await one.sync()).toEqual([])
  expect(await other.sync()).toMatchObject([{ code: 'STALE_VERSION', theirs: { name: 'Second' } }])
})
