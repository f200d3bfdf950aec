import 'fake-indexeddb/auto'
import { join } from 'node:path'
import { fileStore, indexedDbStore, type OfflineStore } from 'keywright/offline'
import { describe, expect, it, onTestFinished } from 'vitest'
import { testProject } from '../cli/run.ts'
import { targets } from '../harness/index.ts'
import { clientOf, factoryOf, spec } from './application.ts'
import { restoreInUse, storedJson, storedKinds, storedText } from './fixtures.ts'

async function restoreFile(kind: string): Promise<OfflineStore> {
  const folder = testProject({ store: storedText(`${kind}/offline-file-store.jsonl`) })
  return fileStore(join(folder, 'store'))
}

async function restoreIndexedDb(kind: string): Promise<OfflineStore> {
  const { version, store, records } = storedJson(`${kind}/offline-indexed-db.json`)
  const request = indexedDB.open(`keywright:${kind}`, version)
  request.onupgradeneeded = () => {
    const table = request.result.createObjectStore(store)
    for (const [name, value] of Object.entries(records)) table.put(value, name)
  }
  await new Promise((resolve) => request.addEventListener('success', resolve))
  request.result.close()
  return indexedDbStore(kind)
}

const STORES = { file: restoreFile, indexedDb: restoreIndexedDb }

// No ORM reads these stores, so one serves for each database.
const servers = storedKinds.flatMap((kind) => targets.find((target) => target.kind === kind) ?? [])

describe.each(servers)('an offline client of format 1, with a server on $kind', (target) => {
  it.each(Object.entries(STORES))(
    'keeps the keys, queue and conflict of its %s store',
    async (store, open) => {
      const { database, facts } = await restoreInUse(target.kind)
      const app = await target.open(database, spec)
      onTestFinished(app.close)
      const factory = factoryOf(app)
      let online = false
      let signedIn = 'bob'
      const client = clientOf(await open(target.kind), (request) => {
        request.headers.set('authorization', signedIn)
        return online ? factory(request) : Promise.reject(new TypeError('fetch failed'))
      })
      onTestFinished(() => client.close())

      const keysLeft = { Part: await client.keysLeft('Part'), Pool: await client.keysLeft('Pool') }
      expect(keysLeft).toEqual(facts.stores[store].keysLeft)
      expect((await client.pending()).map(({ operation, entity }) => `${operation} ${entity}`)).toEqual([
        // The server has applied this one, but its answer was lost.
        'create Pool',
        'create Pair',
        'update Part',
        'remove Pair',
      ])
      await client.put('Part', { name: `${store} upgraded` })

      online = true
      await expect(client.sync()).rejects.toMatchObject({ code: 'NOT_AUTHORIZED' })
      signedIn = 'ada'
      const conflicts = await client.sync()
      expect(conflicts).toMatchObject([
        { code: 'STALE_VERSION', mine: { name: `${store} mine` }, theirs: { name: `${store} theirs` } },
      ])
      await client.resolve(conflicts[0]!, 'mine')
      expect([await client.sync(), await client.pending()]).toEqual([[], []])

      const onServer = async (entity: string) =>
        (await app.find(entity)).flatMap(({ name }) => (name.startsWith(store) ? name.split(' ')[1] : []))
      expect(await onServer('Pool')).toEqual(['mine', 'unanswered'])
      expect(await onServer('Part')).toEqual(['edited', 'upgraded'])
      expect(await onServer('Pair')).toEqual(['queued'])
    },
  )
})
