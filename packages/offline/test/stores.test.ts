import 'fake-indexeddb/auto'
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import {
  appendFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { pooled, uuidv7 } from '@keywright/core'
import {
  fileStore,
  indexedDbStore,
  type OfflineStore,
  offlineClient,
  versionedStore,
} from '@keywright/offline'
import { build } from 'esbuild'
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { root } from '../../../test/harness/folders.ts'

const folder = mkdtempSync(join(tmpdir(), 'keywright-stores-'))
afterAll(() => rmSync(folder, { recursive: true }))
const newPath = () => join(folder, randomUUID(), 'store')

const fields = {
  text: 'string',
  count: 'number',
  done: 'boolean',
  big: 'bigint',
  at: 'date',
  tags: 'json',
} as const
const entities = { notes: { key: { id: uuidv7() }, fields } }

const increment = (store: OfflineStore) =>
  store.transact('write', async (tx) => {
    const count = Number((await tx.get('count')) ?? 0) + 1
    await tx.set('count', String(count))
    return count
  })

describe.each([
  ['IndexedDB', indexedDbStore],
  ['a file', fileStore],
])('a versioned store on %s', (_kind, storeAt) => {
  function open(name = newPath()) {
    const notes = versionedStore({ store: storeAt(name), entities })
    onTestFinished(notes.close)
    return notes
  }

  it('follows the five rules', async () => {
    const notes = open()
    const created = await notes.put('notes', { text: 'one', count: 1 })
    const { id } = created
    const error = (code: string, more = {}) => ({
      name: 'KeywrightError',
      code,
      entity: 'notes',
      key: { id },
      ...more,
    })
    expect(created).toEqual({ id: expect.any(String), version: 1 })
    await expect(notes.put('notes', { id: id.toUpperCase() })).rejects.toMatchObject(error('ALREADY_EXISTS'))
    expect(await notes.put('notes', { ...created, text: 'two' })).toEqual({ id, version: 2 })
    const stale = error('STALE_VERSION', { expectedVersion: 1, currentVersion: 2 })
    await expect(notes.update('notes', created, { text: 'lost' })).rejects.toMatchObject(stale)
    await expect(notes.remove('notes', created)).rejects.toMatchObject(stale)
    await expect(notes.remove('notes', { id } as any)).rejects.toMatchObject({ code: 'VERSION_REQUIRED' })
    const rekeyed = notes.update('notes', { id, version: 2 }, { id: randomUUID() } as any)
    await expect(rekeyed).rejects.toMatchObject(error('UNSAFE_WRITE'))
    expect(await notes.list('notes')).toEqual([{ id, version: 2, text: 'two', count: 1 }])
    expect(await notes.remove('notes', { id, version: 2 })).toEqual({ id, version: 2 })
    await expect(notes.put('notes', { id, version: 2 })).rejects.toMatchObject(error('NOT_FOUND'))
    expect(await notes.get('notes', { id })).toBeUndefined()
  })

  it('gives back each type of value, and refuses what would come back changed', async () => {
    const name = newPath()
    const values = {
      text: '\r\n🙂\u2028',
      count: 0.5,
      done: false,
      big: -(2n ** 63n),
      at: new Date(0),
      tags: [{ a: null }],
    }
    const key = await open(name).put('notes', values)
    const notes = open(name)
    const wrong = [
      { text: 1 },
      { text: '\0' },
      { count: Number.NaN },
      { big: 2 ** 60 },
      { big: 2n ** 63n },
      { other: 1 },
    ]
    const dates = [new Date(Number.NaN), '2025-02-30', '2025-01-01T10:00'].map((at) => ({ at }))
    for (const changes of [...wrong, ...dates, { tags: [new Date()] }, { tags: new Map() }]) {
      await expect(notes.update('notes', key, changes as any)).rejects.toMatchObject({
        code: 'INVALID_OPTION',
      })
    }
    expect(await notes.get('notes', key)).toEqual({ ...key, ...values })
  })

  it('loses no update between two tabs', async () => {
    const name = newPath()
    const tabs = [open(name), open(name)]
    const key = await tabs[0]!.put('notes', { count: 0 })
    const raced = await Promise.allSettled(tabs.map((tab) => tab.update('notes', key, { text: 'raced' })))
    expect(raced.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected'])
    const add = (at: number) => tabs[at % 2]!.modify('notes', key, ({ count }) => ({ count: count! + 1 }))
    await Promise.all(Array.from({ length: 10 }, (_, at) => add(at)))
    expect(await tabs[1]!.get('notes', key)).toMatchObject({ count: 10, version: 12 })
  })

  it('drops the writes of a transaction that throws', async () => {
    const store = storeAt(newPath())
    const failing = store.transact('write', (tx) =>
      tx.set('count', '7').then(() => Promise.reject(new Error('no'))),
    )
    await expect(failing).rejects.toThrow('no')
    expect(await increment(store)).toBe(1)
  })

  it("refuses a later release's records, and those of a client", async () => {
    const store = storeAt(newPath())
    const client = offlineClient({ url: '/unused', store, entities })
    await client.put('notes', {})
    await expect(versionedStore({ store, entities }).list('notes')).rejects.toThrow('cannot share a store')
    await store.transact('write', (tx) => tx.set('meta', '{"format":2}'))
    await expect(client.put('notes', {})).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' })
    await client.close()
  })
})

it("refuses a later release's IndexedDB database", async () => {
  const name = newPath()
  const request = indexedDB.open(`keywright:${name}`, 2)
  await new Promise((opened) => request.addEventListener('success', opened))
  request.result.close()
  await expect(increment(indexedDbStore(name))).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' })
})

it('refuses leased keys without a factory', () => {
  const leased = { notes: { key: { id: pooled() } } }
  expect(() => versionedStore({ store: fileStore(newPath()), entities: leased })).toThrow('offlineClient()')
})

describe('a file', () => {
  it('lists by prefix and in order, among many names that come and go', async () => {
    const store = fileStore(newPath())
    const kept = new Set<string>()
    const nameAt = (at: number) => `${'abc'[at % 3]}/${(at * 7919) % 3001}`
    for (let round = 0; round < 6; round++) {
      await store.transact('write', async (tx) => {
        for (let at = round * 1000; at < round * 1000 + 2000; at++) {
          const name = nameAt(at)
          const goes = round === 4 || at % 5 === round
          await (goes ? tx.delete(name) : tx.set(name, name))
          kept[goes ? 'delete' : 'add'](name)
        }
        for (const prefix of ['', 'a/', 'b/1', 'c/', 'd']) {
          const expected = [...kept].filter((name) => name.startsWith(prefix)).sort()
          expect([await tx.list(prefix), await tx.list(prefix, 7)]).toEqual([expected, expected.slice(0, 7)])
        }
      })
    }
  })

  it('looks at no more names than it lists', async () => {
    const store = fileStore(newPath())
    await store.transact('write', async (tx) => {
      for (let at = 0; at < 3000; at++) await tx.set(`name/${at}`, 'value')
    })
    const looks = await store.transact('read', async (tx) => {
      const startsWith = vi.spyOn(String.prototype, 'startsWith')
      const listing = tx.list('name/2', 10)
      const { length } = startsWith.mock.calls
      startsWith.mockRestore()
      expect(await listing).toHaveLength(10)
      return length
    })
    expect(looks).toBeLessThan(20)
  })

  it('goes on after a crash at any byte of a commit', async () => {
    const path = newPath()
    const store = fileStore(path)
    await increment(store)
    const whole = readFileSync(path)
    await increment(store)
    const longer = readFileSync(path)
    for (let length = 0; length < longer.length - 1; length += 3) {
      writeFileSync(path, longer.subarray(0, length))
      expect(await increment(fileStore(path)), `at ${length}`).toBe(length < whole.length - 1 ? 1 : 2)
    }
  })

  it('finishes a rewrite that a crash cut short, and refuses one whose new file is missing', async () => {
    const [path, other] = [newPath(), newPath()]
    for (const each of [path, other]) await increment(fileStore(each))
    appendFileSync(path, '\n{"keywright":1,"at":2,"sealed":true,"id":"next"}\n')
    await expect(increment(fileStore(path))).rejects.toThrow('which is missing')
    renameSync(other, `${path}.next`)
    expect([await increment(fileStore(path)), readdirSync(dirname(path))]).toEqual([2, ['store']])
  })

  it.each([
    ['of something else', () => '{ "name": "app" }', 'not a Keywright store'],
    ['with a commit that is lost', (text: string) => text.replace('"at":1', '"at"?1'), 'is damaged'],
    ['of a later release', (text: string) => text.replace('"keywright":1', '"keywright":2'), 'Upgrade'],
  ])('%s is refused and left alone', async (_title, spoil, message) => {
    const path = newPath()
    for (const _ of [1, 2]) await increment(fileStore(path))
    const text = spoil(readFileSync(path, 'utf8'))
    writeFileSync(path, text)
    await expect(increment(fileStore(path))).rejects.toThrow(message)
    expect(readFileSync(path, 'utf8')).toBe(text)
  })

  it('gives no count twice to processes that are killed, across rewrites', async () => {
    const path = newPath()
    const script = `
      import { writeSync } from 'node:fs'
      import { fileStore } from '@keywright/offline'
      const store = fileStore(process.argv[1])
      for (;;) {
        const count = await store.transact('write', async (tx) => {
          const count = Number((await tx.get('count')) ?? 0) + 1
          await tx.set('count', String(count))
          await tx.set('padding', 'x'.repeat(20_000))
          return count
        })
        writeSync(1, count + ' ')
      }`
    const run = async (kill: (mine: number) => boolean) => {
      const child = spawn(process.execPath, ['--input-type=module', '-e', script, path], {
        cwd: root,
        stdio: ['ignore', 'pipe', 'inherit'],
      })
      let text = ''
      child.stdout.on('data', (chunk) => {
        text += chunk
        if (kill(text.split(' ').length)) child.kill('SIGKILL')
      })
      expect(await once(child, 'close')).toEqual([null, 'SIGKILL'])
      return text.trim().split(' ').map(Number)
    }
    // None is killed before all three have had their share, so they do run side by side.
    const shares = [0, 0, 0]
    const together = (at: number) => (mine: number) => {
      shares[at] = mine
      return Math.min(...shares) > 40
    }
    const counts = (await Promise.all(shares.map((_, at) => run(together(at))))).flat()
    counts.push(await increment(fileStore(path)))
    expect(new Set(counts).size).toBe(counts.length)
    expect(counts.at(-1)).toBe(Math.max(...counts))
    expect(statSync(path).size).toBeLessThan(1_000_000)
  })
})

it('bundles for a browser without Node, SQL or the server', async () => {
  const { outputFiles, metafile } = await build({
    stdin: {
      contents: "export { offlineClient, indexedDbStore } from 'keywright/offline'",
      resolveDir: root,
    },
    bundle: true,
    format: 'esm',
    platform: 'browser',
    metafile: true,
    write: false,
  })
  expect(Object.keys(metafile.inputs).filter((file) => /packages\/(?!core|offline)/.test(file))).toEqual([])
  expect(outputFiles[0]!.text).toContain('indexedDB')
  expect(outputFiles[0]!.text).not.toMatch(/node:|Buffer|keywright\.engine/)
})
