import { keywright } from 'keywright/typeorm'
import type { DataSource } from 'typeorm'
import { expect, it, vi } from 'vitest'
import { createDatabase } from '../harness/index.ts'
import { Account, Author, Book, Order } from './entities.ts'
import { code, type Library, outcomes, signal } from './library.ts'

export function poolTests(library: Library) {
  it('finishes 50 saves that lease keys on a pool of one', async () => {
    const source = await library.open({ poolSize: 1 })
    const kw = await keywright(source)
    const saved = await Promise.all(
      Array.from({ length: 50 }, () => source.manager.save(Account, {} as Account)),
    )
    await kw.close()
    expect(new Set(saved.map(({ id }) => id)).size).toBe(50)
  })

  it('takes leases through a given data source, and leaves it open', async () => {
    const [source, leaseConnection] = [await library.open(), await library.open({ entities: [] })]
    const statements: string[] = []
    leaseConnection.subscribers.push({ beforeQuery: ({ query }) => void statements.push(query) })
    await expect(keywright(source, { leaseConnection: source })).rejects.toMatchObject(code('INVALID_OPTION'))
    const kw = await keywright(source, { leaseConnection })
    await source.manager.save(Account, [{}, {}, {}])
    await kw.close()
    expect(statements.join()).toContain('keywright_counters')
    expect(leaseConnection.isInitialized).toBe(true)
  })

  it('reads the primary under replication', async () => {
    // A replica that lags so far that it has no tables.
    const replica = await createDatabase(library.kind)
    const replication = { master: { url: library.database.url }, slaves: [{ url: replica.url }] }
    const source = await library.open({ url: undefined, replication } as never)
    try {
      const kw = await keywright(source)
      const { id } = await kw.put(Author, { name: 'a' })
      await expect(source.manager.findOneBy(Author, { id })).rejects.toThrow(/exist/)
      expect(await kw.modify(Author, { id }, ({ name }) => ({ name: `${name}b` }))).toEqual({
        id,
        version: 2,
      })
      await expect(kw.update(Author, { id, version: 1 }, {})).rejects.toMatchObject({ currentVersion: 2 })
      await kw.close()
    } finally {
      await source.destroy()
      await replica.drop()
    }
  })
}

export function singleConnectionTests(library: Library) {
  const count = (title: string) => library.orm.manager.countBy(Book, { title })

  /** Whether a row survives that is inserted while another caller's transaction is open and then fails. */
  async function survivesAnotherRollback(source: DataSource, publicId: string) {
    const [open, sent] = [signal(), signal()]
    const failing = source.transaction(async (tx) => {
      open.fire()
      await sent.fired
      for (let turn = 0; turn < 10; turn++) await tx.count(Order)
      throw new Error('undo')
    })
    await open.fired
    const insert = source.manager.insert(Order, { publicId })
    sent.fire()
    expect(await outcomes([failing, insert])).toEqual({ undo: 1, ok: 1 })
    return source.manager.existsBy(Order, { publicId })
  }

  it("keeps a write that the stock ORM loses to another caller's rollback", async () => {
    expect(await survivesAnotherRollback(await library.open(), crypto.randomUUID())).toBe(false)
    expect(await survivesAnotherRollback(library.orm, crypto.randomUUID())).toBe(true)
  })

  it("joins a transaction from inside its callback, through the data source's own manager", async () => {
    const { orm } = library
    const book = { title: 'joined' } as Book
    const failing = orm.transaction(async () => {
      await orm.manager.save(Book, book)
      expect(await count('joined')).toBe(1)
      throw new Error('undo')
    })
    await expect(failing).rejects.toThrow('undo')
    expect([await count('joined'), book.id]).toEqual([0, undefined])
  })

  it('lets subscribers start saves of their own, awaited or not', async () => {
    const { orm } = library
    const unawaited: Promise<unknown>[] = []
    orm.subscribers.push({
      listenTo: () => Order,
      afterInsert: async () => {
        await orm.manager.save(Book, { title: 'awaited' })
        unawaited.push(orm.manager.save(Book, { title: 'unawaited' }))
      },
    })
    await Promise.all(Array.from({ length: 10 }, () => orm.manager.save(Order, {})))
    await Promise.all(unawaited)
    orm.subscribers.pop()
    expect([await count('awaited'), await count('unawaited')]).toEqual([10, 10])
  })

  it('rolls back a query runner that is released in a transaction', async () => {
    const runner = library.orm.createQueryRunner()
    await runner.startTransaction()
    await library.kw.put(Book, { title: 'abandoned' }, { tx: runner })
    await runner.release()
    expect(await count('abandoned')).toBe(0)
  })

  it('lets kw join a transaction from inside its callback too', async () => {
    const failing = library.orm.transaction(async () => {
      await library.kw.put(Book, { title: 'put inside' })
      expect(await count('put inside')).toBe(1)
      throw new Error('undo')
    })
    await expect(failing).rejects.toThrow('undo')
    expect(await count('put inside')).toBe(0)
  })

  it('explains, and does not hang, when a transaction waits for a call that waits for it', async () => {
    const runner = library.orm.createQueryRunner()
    await runner.startTransaction()
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    const clock = setInterval(() => vi.advanceTimersByTime(60_000), 5)
    try {
      await expect(library.kw.put(Book, { title: 'forgotten' })).rejects.toThrow(/pass \{ tx \}/)
    } finally {
      clearInterval(clock)
      vi.useRealTimers()
      await runner.release()
    }
    expect(await count('forgotten')).toBe(0)
  })
}
