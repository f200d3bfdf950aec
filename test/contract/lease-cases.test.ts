import { tsid } from 'keywright'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { createTables, type Started, targets } from '../harness/index.ts'
import { coded, watchEvents } from '../sql/lease-rig.ts'
import { insertAndRollBack, names, RolledBack, spec } from './lease-spec.ts'

const blanks = (count: number) => Array.from({ length: count }, () => ({}))
const keyOf = (row: any) => `${row.app}/${row.id}`

describe.each(targets)('leases on $name', (target) => {
  let started: Started
  beforeAll(async () => {
    started = await target.start(spec, { poolSize: 1 })
  })
  afterAll(() => started?.stop())

  it('finishes 50 concurrent saves on a pool of one connection', async () => {
    const { app } = started
    for (const name of ['Tsid', 'Tiny', 'Part']) {
      const rows = await Promise.all(blanks(50).map(() => app.insert(name, { writer: 1 })))
      expect(new Set(rows.map(keyOf)).size).toBe(50)
      expect(await app.find(name, { writer: 1 })).toHaveLength(50)
    }
  })

  it('runs out of stock inside a transaction that holds the one connection, and goes on', async () => {
    const { app } = started
    await app.inTransaction(function* (tx, kw) {
      for (const name of names) {
        for (let at = 0; at < 12; at++) yield app.insert(name, { writer: 2 }, tx)
        const count = name === 'Part' ? 40 : 5000
        const rows = yield kw.withKeys(app.entity(name), blanks(count), { tx })
        expect(new Set(rows.map(keyOf)).size).toBe(count)
      }
    })
    for (const name of names) expect(await app.find(name, { writer: 2 })).toHaveLength(12)
  })

  if (!target.synchronous) {
    it('serves 300 draws that start together in one transaction, from few application ids', async () => {
      const { app, database } = started
      const issued = async () => (await database.query('select id from keywright_apps')).length
      const before = await issued()
      for (const name of ['Tiny', 'Part']) {
        const keys = await app.transaction((tx) =>
          Promise.all(blanks(300).map(() => app.kw.next(app.entity(name), { tx }))),
        )
        expect(new Set(keys).size).toBe(300)
      }
      expect((await issued()) - before).toBeLessThan(40)
    })
  }

  if (target.orm === 'prisma' || target.orm === 'prisma8') {
    it('serves creates that start together in one transaction from few application ids', async () => {
      const { app, database } = started
      const issued = async () => (await database.query('select id from keywright_apps')).length
      const before = await issued()
      await app.transaction((tx) => Promise.all(blanks(60).map(() => app.insert('Part', { writer: 3 }, tx))))
      expect((await issued()) - before).toBeLessThan(12)
    })
  }

  it('gives no key twice when blocks were leased for inserts that rolled back', async () => {
    const { app, database } = started
    const other = await target.open(database, spec)
    onTestFinished(other.close)
    for (const name of ['Tiny', 'Part', 'Pool']) {
      const keys: string[] = []
      const next = async (each: typeof app) => keys.push(String(await each.kw.next(each.entity(name))))
      for (let round = 0; round < 3; round++) {
        for (const each of [app, app]) keys.push(String((await each.insert(name, {})).id))
        await insertAndRollBack(app, name, 1)
        const beyondStock = app.inTransaction(function* (tx, kw) {
          yield kw.withKeys(app.entity(name), blanks(25), { tx })
          throw new RolledBack()
        })
        await expect(beyondStock).rejects.toThrow(RolledBack)
        for (const row of await other.kw.withKeys(other.entity(name), blanks(30))) keys.push(String(row.id))
        // Ends its refills: on SQLite, one that met the next transaction would block the thread that both share.
        await other.kw.close()
        for (let at = 0; at < 10; at++) await next(app)
      }
      expect(new Set(keys).size, name).toBe(keys.length)
    }
  })

  it('serves key maps, and tells where an application id came from', async () => {
    const { app } = started
    const { key } = await app.kw.keyMap('own', tsid()).resolve('a')
    expect(tsid().inspect(key).node).toBeGreaterThanOrEqual(512)
    const mapped = await app.kw.keyMap('counted', app.entity('Hilo')).resolve('a')
    expect(BigInt((await app.insert('Hilo', {})).id)).toBeGreaterThan(BigInt(mapped.key))
    const row = await app.insert('Pair', {})
    expect(await app.kw.application(row.app)).toMatchObject({
      label: expect.stringContaining(`:${process.pid}`),
    })
  })

  it("starts above a table's rows, from each database's own counter, also when that is made again", async () => {
    const database = await createTables(target.kind, spec)
    onTestFinished(database.drop)
    // That driver has a SQLite library of its own, which cannot see this process's locks, and would delete the log.
    if (target.driver === 'sqlite3') await database.exec('pragma journal_mode = delete')
    const firstKey = async () => {
      const app = await target.open(database, spec)
      try {
        const key = BigInt((await app.insert('Hilo', {})).id)
        expect(BigInt(await started.app.kw.next(started.app.entity('Hilo')))).toBeLessThan(1_000_000n)
        return key
      } finally {
        await app.close()
      }
    }
    await database.exec('insert into hilo (id) values (5000000)')
    const events = watchEvents()
    expect(await firstKey()).toBe(5_000_001n)
    expect(events('block')).toContainEqual({
      type: 'block',
      name: 'hilo.id',
      start: 5_000_001n,
      end: 5_001_001n,
    })
    await database.exec('drop table keywright_counters')
    await expect(firstKey()).rejects.toEqual(coded('NOT_SET_UP', 'keywright generate setup'))
    await database.setUp()
    expect(await firstKey()).toBe(5_000_002n)
  })
})
