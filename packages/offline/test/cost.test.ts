// Counts the records that a client reads and writes, for a job and for one twice as large.
import { randomUUID } from 'node:crypto'
import { type OfflineStore, offlineClient } from '@keywright/offline'
import { describe, expect, it, onTestFinished } from 'vitest'
import { entities } from '../../../test/offline/spec.ts'

/** A store in memory that counts the records that go in and out. */
function countingStore() {
  const records = new Map<string, string>()
  const counts = { reads: 0, writes: 0 }
  let queue: Promise<unknown> = Promise.resolve()
  const transact: OfflineStore['transact'] = (_mode, work) => {
    const result = queue.then(() =>
      work({
        async get(name) {
          counts.reads++
          return records.get(name)
        },
        async list(prefix, limit) {
          const names = [...records.keys()].filter((name) => name.startsWith(prefix)).sort()
          const found = names.slice(0, limit).map((name) => records.get(name)!)
          counts.reads += found.length
          return found
        },
        async set(name, value) {
          counts.writes++
          records.set(name, value)
        },
        async delete(name) {
          counts.writes++
          records.delete(name)
        },
      }),
    )
    queue = result.catch(() => {})
    return result
  }
  return { store: { transact }, counts }
}

type Answer = (write: any) => object
const stale: Answer = () => ({
  status: 'conflict',
  code: 'STALE_VERSION',
  theirs: { version: 9, values: {} },
})
const applied: Answer = ({ version = 0 }) => ({ status: 'applied', version: version + 1 })
const startingHigh: Answer = ({ version = 2 ** 20 }) => applied({ version })

/** A client whose factory gives each write `answer`, and calls `meanwhile` first. */
function clientOf(answer: Answer) {
  const { store, counts } = countingStore()
  const hooks = { meanwhile: async (_writes: any[]) => {} }
  const client = offlineClient({
    url: '/keys',
    store,
    entities: { Uuid: entities.Uuid },
    async fetch(_url, { body }) {
      const { writes } = JSON.parse(body as string)
      await hooks.meanwhile(writes)
      const results = writes.map((write: any) => ({ id: write.id, ...answer(write) }))
      return Response.json({ results, proof: 'proof' })
    },
  })
  onTestFinished(() => client.close())
  return { client, counts, hooks }
}

type Rig = ReturnType<typeof clientOf>
const rowsOf = (size: number) => Array.from({ length: size }, () => ({ id: randomUUID(), version: 1 }))

async function editEach({ client }: Rig, size: number, rounds: number) {
  const rows = rowsOf(size)
  await client.receive('Uuid', rows)
  for (let age = 0; age < rounds; age++) {
    for (const row of rows) Object.assign(row, await client.update('Uuid', row, { age }))
  }
}

/** Each prepares a job of `size`, and returns the part that is counted, unless that is `sync()`. */
const jobs: [string, Answer, (rig: Rig, size: number) => Promise<unknown>][] = [
  ['conflicting rows with two writes each', stale, (rig, size) => editEach(rig, size, 2)],
  ['writes to one row', applied, (rig, size) => editEach(rig, 1, size)],
  ['writes to one conflicting row', stale, (rig, size) => editEach(rig, 1, size)],
  [
    'conflicting rows that are edited meanwhile',
    stale,
    async (rig, size) => {
      await editEach(rig, size, 1)
      rig.hooks.meanwhile = async ([write]) => {
        if (write) await rig.client.modify('Uuid', write.key, () => ({ name: 'Meanwhile' }))
      }
    },
  ],
  [
    'rows that take one key in turn, each at a version of its own',
    startingHigh,
    async ({ client }, size) => {
      const id = randomUUID()
      for (let at = 0; at < size; at++) await client.remove('Uuid', await client.put('Uuid', { id }))
    },
  ],
  [
    'conflicts to resolve',
    stale,
    async (rig, size) => {
      await editEach(rig, size, 1)
      await rig.client.sync()
      return async () => {
        for (const conflict of await rig.client.conflicts()) await rig.client.resolve(conflict, 'theirs')
      }
    },
  ],
  [
    'rows that are received in pages',
    applied,
    async ({ client }, size) =>
      async () => {
        for (let at = 0; at < 4 * size; at += 100) await client.receive('Uuid', rowsOf(100))
      },
  ],
]

describe('the work in a store', () => {
  it.each(jobs)('is linear in %s', async (_title, answer, prepare) => {
    async function costOf(size: number) {
      const rig = clientOf(answer)
      const job: any = (await prepare(rig, size)) ?? rig.client.sync
      Object.assign(rig.counts, { reads: 0, writes: 0 })
      await job()
      const cost = { ...rig.counts }
      expect(await rig.client.pending()).toEqual([])
      return cost
    }
    const [small, large] = [await costOf(500), await costOf(1000)]
    expect(large.reads).toBeLessThan(2.1 * small.reads)
    expect(large.writes).toBeLessThan(2.1 * small.writes)
    expect(large.reads + large.writes).toBeLessThan(20 * 1000)
  })

  it('does not grow with the writes that wait behind a large one', async () => {
    const { client, counts } = clientOf(applied)
    for (let at = 0; at < 30; at++) await client.put('Uuid', { name: 'x'.repeat(300_000) })
    counts.reads = 0
    await client.sync()
    expect(counts.reads).toBeLessThan(10 * 30)
  })
})
